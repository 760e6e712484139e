#include "framework/runs/sampling.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

#include "emend/writer.hpp"
#include "framework/base/hash.hpp"

namespace emend::host {
namespace {

std::string tag_list(Json tags) {
  std::vector<std::string_view> sorted;
  for (const Json tag : tags) sorted.push_back(escaped(tag.text()));
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::string list = "[";
  for (const std::string_view tag : sorted)
    list.append(list.size() > 1 ? ",\"" : "\"").append(tag) += '"';
  return list + "]";
}

std::string name_of(Json value) {
  if (value.is_string()) return value.string();
  Buffer json;
  if (value) json.writer().json(value);
  return std::string(json.bytes());
}

}  // namespace

Sampler::Candidate Sampler::candidate(const Example& example) const {
  // A ready-made example may have the id of a turn.
  const Hash128 lots = hash_bytes(escaped(example.id), rule_.seed);
  const std::uint64_t lot =
      example.set == EMEND_SET_READY_MADE ? lots.high : lots.low + example.set;
  if (rule_.by == "tags") return {tag_list(example.tags), lot};
  const Json value = Json(example.metadata)[rule_.by];
  return {name_of(value["modelId"] ? value["modelId"] : value), lot};
}

void Sampler::add(const Candidate& candidate) {
  Stratum& stratum = strata_[candidate.stratum];
  stratum.selected = ++stratum.candidates;
  if (rule_.limit) stratum.lots.push_back(candidate.lot);
}

void Sampler::draw() {
  std::uint64_t total = 0;
  for (const auto& [name, stratum] : strata_) total += stratum.candidates;
  if (!rule_.limit || total <= *rule_.limit) return;
  apportion(*rule_.limit, total);
  for (auto& [name, stratum] : strata_) {
    if (stratum.selected > 0) {
      const auto last = stratum.lots.begin() + static_cast<std::ptrdiff_t>(stratum.selected - 1);
      std::ranges::nth_element(stratum.lots, last);
      stratum.highest_selected = *last;
    }
    stratum.lots = {};
  }
}

/// Gives each place to a stratum that has none, or else to the one furthest below its share.
void Sampler::apportion(std::uint64_t limit, std::uint64_t total) {
  using Claim = std::tuple<bool, double, std::uint64_t, Stratum*>;
  const auto claim = [=](Stratum& stratum, std::uint64_t tie_break) {
    const double share = static_cast<double>(stratum.candidates) * static_cast<double>(limit) /
                         static_cast<double>(total);
    return Claim(stratum.selected == 0, share - static_cast<double>(stratum.selected), tie_break,
                 &stratum);
  };
  std::priority_queue<Claim> claims;
  for (auto& [name, stratum] : strata_) {
    stratum.selected = 0;
    claims.push(claim(stratum, hash_bytes(name, rule_.seed).low));
  }
  for (; limit > 0; --limit) {
    const auto [has_none, shortfall, tie_break, stratum] = claims.top();
    claims.pop();
    if (++stratum->selected < stratum->candidates) claims.push(claim(*stratum, tie_break));
  }
}

bool Sampler::selects(const Example& example) const {
  const auto [name, lot] = candidate(example);
  const auto found = strata_.find(name);
  return found != strata_.end() && found->second.selected > 0 &&
         lot <= found->second.highest_selected;
}

}  // namespace emend::host
