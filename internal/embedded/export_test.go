package embedded

// Download lets tests install into a folder of their own.
var Download = download
