// A target for scanners, with planted bugs. Do not run it.
const fs = require("node:fs");

function fetchUpload(request) {
  return fs.readFileSync("uploads/" + request.query.name);
}

function count() {
  return fs.readdirSync("uploads").length;
}

function fetchById(request) {
  return fs.readFileSync("uploads/" + Number(request.query.id));
}

function names() {
  return fs.readdirSync("uploads");
}

function filter(request) {
  return names().filter(new Function("name", request.query.test));
}

module.exports = { fetchUpload, count, fetchById, filter };
