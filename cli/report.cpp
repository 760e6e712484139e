#include "cli/report.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <iostream>
#include <vector>

#include "cli/table.hpp"
#include "framework/base/wording.hpp"
#include "framework/engine/reviewed_items.hpp"
#include "framework/json/print.hpp"

namespace emend::cli {
namespace {

namespace json = boost::json;

using host::counted;

std::string section(const std::string& heading, const host::Counts& counts) {
  std::vector<std::pair<std::string, host::Count>> rows(counts.begin(), counts.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.amount; });
  Table table("rll");
  for (const auto& [code, count] : rows)
    table.add({host::grouped(count.amount), code, count.description});
  return rows.empty() ? "" : "\n" + heading + ":\n" + table.spelled();
}

}  // namespace

void print_json(const json::value& result) { std::cout << host::print(result) << "\n"; }

json::object amounts(const host::Counts& counts) {
  json::object object;
  for (const auto& [code, count] : counts) object[code] = count.amount;
  return object;
}

json::object to_json(const host::Report& report) {
  json::array skipped;
  for (const auto& [place, problem] : report.first_skipped)
    skipped.push_back(json::object{{"place", place}, {"problem", problem}});
  return {{"sessions", report.sessions},
          {"turns", report.turns},
          {"examples", report.ready_made},
          {"replaced", report.replaced},
          {"feedback", json::object{{"positive", report.feedback.positive},
                                    {"negative", report.feedback.negative},
                                    {"numeric", report.feedback.numeric},
                                    {"edited", report.feedback.edited},
                                    {"lostTo", report.feedback.lost}}},
          {"skipped", json::object{{"count", report.skipped}, {"records", skipped}}},
          {"leftOut", amounts(report.left_out)},
          {"dropped", amounts(report.dropped)},
          {"notes", amounts(report.notes)}};
}

std::string spell_score(const json::value& score) {
  return score.is_null() ? "-" : fmt::format("{:.3f}", score.to_number<double>());
}

std::string describe_input(const host::Report& report) {
  std::vector<std::string> parts;
  if (report.sessions > 0 || report.ready_made == 0)
    parts.push_back(counted(report.sessions, "session") + " with " + counted(report.turns, "turn"));
  if (report.ready_made > 0) parts.push_back(counted(report.ready_made, "ready-made example"));
  std::string text = "Read " + host::join(parts, ", and ") + ".";
  if (report.replaced > 0)
    text += " Later copies replaced " + host::grouped(report.replaced) + " more.";
  if (report.skipped > 0) text += " Skipped " + counted(report.skipped, "bad record") + ".";
  return text + "\n";
}

std::string describe_feedback(const host::Report& report) {
  const auto& [positive, negative, numeric, edited, lost] = report.feedback;
  std::vector<std::string> parts;
  for (const auto& [count, words] : {std::pair(positive, " rated positive"),
                                     {negative, " rated negative"},
                                     {numeric, " rated with a number"},
                                     {edited, " edited"},
                                     {lost, " that lost to another reply"}}) {
    if (count > 0) parts.push_back(host::grouped(count) + words);
  }
  if (report.turns == 0) return {};
  return parts.empty() ? "No reply has any feedback.\n"
                       : "Replies with feedback: " + host::join(parts) + ".\n";
}

std::string describe_losses(const host::Report& report) {
  return section("Turns left out", report.left_out) + section("Examples dropped", report.dropped) +
         section("Notes", report.notes);
}

void warn_of_input(const host::Report& report) {
  for (const std::string& place : report.torn_ends)
    spdlog::warn("{}: the last line is torn, and is left out as a write in progress", place);
  if (const auto stale = report.notes.find(host::kStaleFix.code); stale != report.notes.end()) {
    spdlog::warn(
        "the fixes to {} are stale and held back, as the source has changed; `emend review` lists "
        "them",
        counted(stale->second.amount, "example"));
  }
  if (!report.unknown_holds.empty()) {
    spdlog::warn("no session matches {} in the split's \"hold\", such as {}",
                 counted(report.unknown_holds.size(), "id"),
                 host::quote(report.unknown_holds.front()));
  }
  for (const auto& [place, problem] : report.first_skipped)
    spdlog::warn("skipped {}: {}", place, problem);
  if (const std::uint64_t more = report.skipped - report.first_skipped.size(); more > 0) {
    spdlog::warn("skipped {}", counted(more, "more bad record"));
  }
}

}  // namespace emend::cli
