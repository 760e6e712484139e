#include "cli/workbench/routes.hpp"

#include <spdlog/spdlog.h>

#include "cli/workbench/assets.hpp"
#include "cli/workbench/entries.hpp"
#include "cli/workbench/history.hpp"
#include "cli/workbench/overview.hpp"
#include "cli/workbench/parameters.hpp"
#include "framework/json/print.hpp"
#include "framework/workbench/edits.hpp"

namespace emend::cli {
namespace {

namespace json = boost::json;

using host::Position;
using host::Visit;
using Policies = host::Replayer::Policies;

struct Exchange {
  host::Workbench& workbench;
  const Request& request;
  std::string rest;  // Of the path, after the route's own.
  Parameters parameters{request};

  /// Call it after reading any other parameter.
  host::Filter filter() {
    host::Filter read = parameters.filter(*workbench.catalog().snapshot());
    parameters.require_no_other();
    return read;
  }

  std::pair<std::string, std::string> rest_in_two() const {
    const std::size_t slash = rest.find('/');
    if (slash == std::string::npos) throw HttpError(404, "there is no such path");
    return {rest.substr(0, slash), rest.substr(slash + 1)};
  }
};

Response as_json(const json::object& body) { return {200, host::print(body)}; }

Response list_examples(Exchange& exchange) {
  constexpr std::array<std::string_view, 2> kViews{"full", "brief"};
  const bool is_brief = exchange.parameters.one_of("view", kViews) == 1;
  const std::uint64_t limit = exchange.parameters.number("limit", 1, 500, 50);
  const std::uint64_t cursor = exchange.parameters.number("cursor", 0, UINT64_MAX, 0);
  const host::Filter filter = exchange.filter();

  host::Catalog& catalog = exchange.workbench.catalog();
  std::uint64_t total = 0;
  std::vector<Position> page;  // And the first of the next.
  catalog.match(filter, [&](Position position, std::uint32_t) {
    ++total;
    if (page.size() <= limit && position.as_cursor() >= cursor) page.push_back(position);
  });
  std::string next = "null";
  if (page.size() > limit) {
    next = host::quote(std::to_string(page.back().as_cursor()));
    page.pop_back();
  }
  EntryWriter writer(catalog);
  std::vector<std::string> entries;
  catalog.visit(page, Policies::kOnlySort, [&](const Visit& visit) {
    entries.push_back(is_brief ? writer.brief(visit) : writer.full(visit));
  });
  return {200, R"({"examples":[)" + host::join(entries, ",") + R"(],"total":)" +
                   std::to_string(total) + R"(,"cursor":)" + next + "}"};
}

Response show(host::Workbench& workbench, const std::string& id, const std::string& change) {
  Response response;
  const auto look = [&] {
    host::Catalog& catalog = workbench.catalog();
    const Position position = host::position_of(catalog, id);
    catalog.visit({&position, 1}, Policies::kAll, [&](const Visit& visit) {
      response.body = EntryWriter(catalog).detail(visit, change);
      response.version = host::version_of(visit, catalog.reviews());
    });
  };
  workbench.retry_if_outdated(look);  // So that the change is not made again with the request.
  return response;
}

Response show_example(Exchange& exchange) { return show(exchange.workbench, exchange.rest, {}); }

Response fix_example(Exchange& exchange) {
  std::string version = exchange.request.if_match;
  std::erase(version, '"');
  const host::Stored stored = host::fix(exchange.workbench, exchange.rest, exchange.request.body,
                                        version == "*" ? "" : version);
  return show(exchange.workbench, exchange.rest, stored.change);
}

Response fix_examples(Exchange& exchange) {
  const host::Stored stored =
      host::fix_all(exchange.workbench, exchange.filter(), exchange.request.body);
  return as_json({{"change", stored.total > 0 ? json::value(stored.change) : json::value()},
                  {"total", stored.total}});
}

Response add_example(Exchange& exchange) {
  const host::Stored stored = host::add_example(exchange.workbench, exchange.request.body);
  Response response = show(exchange.workbench, stored.id, stored.change);
  response.status = 201;
  return response;
}

Response undo(Exchange& exchange) {
  return as_json({{"total", host::undo(exchange.workbench, exchange.request.body).total}});
}

Response show_row(Exchange& exchange) {
  const auto [name, id] = exchange.rest_in_two();
  host::Catalog& catalog = exchange.workbench.catalog();
  const std::uint64_t named = catalog.snapshot()->formats_named(name);
  if (named == 0) throw HttpError(404, "there is no format " + host::quote(name));
  const Position position = host::position_of(catalog, id);
  json::object row;
  catalog.visit({&position, 1}, Policies::kAll, [&](const Visit& visit) {
    // Of several exports in that format, the first that writes it.
    for (std::uint64_t rest = named; rest != 0 && row["row"].is_null(); rest &= rest - 1)
      row = describe_row(catalog.snapshot()->formats[std::countr_zero(rest)], visit);
  });
  return as_json(row);
}

Response show_overview(Exchange& exchange) {
  return as_json(describe_overview(exchange.workbench, exchange.filter()));
}

Response reload(Exchange& exchange) {
  exchange.workbench.reload();
  return show_overview(exchange);
}

Response show_history(Exchange& exchange) {
  return as_json(list_history(exchange.workbench.catalog().pipeline()));
}

Response show_run(Exchange& exchange) {
  return as_json(describe_run(exchange.workbench.catalog().pipeline(), exchange.rest));
}

Response show_comparison(Exchange& exchange) {
  const auto [a, b] = exchange.rest_in_two();
  return as_json(describe_comparison(exchange.workbench.catalog().pipeline(), a, b,
                                     exchange.parameters.flag("common").value_or(false)));
}

struct Route {
  std::string_view method;
  std::string_view path;  // One that ends in a slash takes the rest.
  Response (*answer)(Exchange&);
};

constexpr Route kRoutes[] = {{"GET", "/api/examples", list_examples},
                             {"POST", "/api/examples", add_example},
                             {"PATCH", "/api/examples", fix_examples},
                             {"GET", "/api/examples/", show_example},
                             {"PATCH", "/api/examples/", fix_example},
                             {"GET", "/api/rows/", show_row},
                             {"POST", "/api/undo", undo},
                             {"GET", "/api/overview", show_overview},
                             {"POST", "/api/reload", reload},
                             {"GET", "/api/history", show_history},
                             {"GET", "/api/runs/", show_run},
                             {"GET", "/api/comparisons/", show_comparison}};

Response dispatch(host::Workbench& workbench, const Request& request) {
  const std::string& path = request.path;
  std::vector<std::string> methods;
  for (const auto& [method, own_path, answer] : kRoutes) {
    if (own_path.ends_with('/') ? !path.starts_with(own_path) : path != own_path) continue;
    Exchange exchange{workbench, request, path.substr(own_path.size())};
    if (method == request.method) return answer(exchange);
    methods.emplace_back(method);
  }
  if (std::optional<Response> asset = find_asset(path == "/" ? "index.html" : path.substr(1))) {
    if (request.method == "GET") return std::move(*asset);
    methods.emplace_back("GET");
  }
  if (methods.empty()) throw HttpError(404, "there is no such path");
  throw HttpError(405, "this path takes " + host::join(methods));
}

}  // namespace

Response route(host::Workbench& workbench, const Request& request) {
  try {
    Response response;
    workbench.retry_if_outdated([&] { response = dispatch(workbench, request); });
    return response;
  } catch (const HttpError&) {
    throw;
  } catch (const host::NotFound& error) {
    throw HttpError(404, error.what());
  } catch (const host::Conflict& error) {
    throw HttpError(409, error.what());
  } catch (const host::UsageError& error) {
    throw HttpError(400, error.what());
  } catch (const std::exception& error) {
    spdlog::warn("{}", error.what());
    throw HttpError(500, error.what());
  }
}

}  // namespace emend::cli
