#include "sources/mapping/options.hpp"

namespace emend::mapping {

Options::Options(Json json)
    : fields(json["fields"]),
      ratings(json["ratings"]),
      dates(json["dates"] ? static_cast<Dates>(json["dates"].one_of(kDatesNames))
                          : Dates::kUnstated),
      empty_session(to_string(json["emptySession"].optional_text())),
      empty_parent(to_string(json["emptyParent"].optional_text())),
      table(to_string(json["table"].optional_text())),
      query(to_string(json["query"].optional_text())),
      delimiter(to_string(json["delimiter"].optional_text())),
      quotes(json["quotes"].boolean()),
      extra_cells(json["extraCells"].boolean()),
      scientific_ids(json["scientificIds"].boolean()) {
  if (!table.empty() && !query.empty()) json["query"].refuse(R"(cannot go with "table")");
  if (!json["absent"]) return;
  std::vector<std::string>& words = absent.emplace();
  for (const Json word : json["absent"]) words.push_back(word.string());
}

}  // namespace emend::mapping
