// Requests and responses, apart from their transport.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

namespace emend::cli {

struct Request {
  std::string method;
  std::string path;  // Decoded, as is the query. Both are UTF-8.
  std::map<std::string, std::string, std::less<>> query;  // Without empty parameters.
  std::string if_match;
  std::string body;
};

struct Response {
  unsigned status = 200;
  std::string body;
  const char* type = "application/json";
  std::string version;  // For the ETag.
};

struct HttpError : std::runtime_error {
  HttpError(unsigned code, const std::string& message) : runtime_error(message), status(code) {}
  unsigned status;
};

}  // namespace emend::cli
