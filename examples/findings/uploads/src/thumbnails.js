// A target for scanners, with planted bugs. Do not run it.
const { exec } = require("node:child_process");

function resize(request) {
  exec("convert " + request.query.file + " -resize 64x64 out.png");
}

function describe(request) {
  return { file: request.query.file, size: "64x64" };
}

function clearCache() {
  exec("rm -f out.png");
}

module.exports = { resize, describe, clearCache };
