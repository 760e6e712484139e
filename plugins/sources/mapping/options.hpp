#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sources/mapping/dates.hpp"
#include "sources/mapping/fields.hpp"
#include "sources/mapping/ratings.hpp"

namespace emend::mapping {

inline constexpr const char* kOptionsSchema = R"json({"properties": {
  "fields": {"type": "object",
    "additionalProperties": {"type": ["string", "integer", "null"], "minimum": 1, "maximum": 65536},
    "description":
      "Each field's column: a name, a JSON Pointer, a number from 1, or null for none."},
  "ratings": {"type": ["object", "string"], "additionalProperties": false,
    "properties": {
      "positive": {"type": "array"}, "negative": {"type": "array"}, "neutral": {"type": "array"}},
    "description":
      "Lists of the positive, negative and neutral values. Or \"numbers\", to keep numbers."},
  "dates": {"enum": ["dmy", "mdy", "serial", "unix"], "description":
    "Whether 03/04/2026 has the day or the month first, or 46309.5 counts days or seconds."},
  "emptySession": {"enum": ["alone", "above"], "description":
    "Whether a row with an empty session stands alone, or belongs with the row above."},
  "emptyParent": {"enum": ["top", "previous"], "description":
    "Whether a row with an empty parent starts from the top, or continues the turn before."},
  "table": {"type": "string", "minLength": 1, "description":
    "SQLite: the table or view. By default the only one that has the columns."},
  "query": {"type": "string", "minLength": 1, "description":
    "SQLite: a SELECT, in place of a table."},
  "delimiter": {"enum": [",", ";", "\t", "|"], "description":
    "CSV: by default the one that the header has."},
  "quotes": {"type": "boolean", "default": true, "description":
    "CSV: false if quotation marks are ordinary text."},
  "absent": {"type": "array", "items": {"type": "string"}, "description":
    "CSV: what stands for an empty cell, such as NULL. With it, any other such word is text."},
  "extraCells": {"type": "boolean", "default": false, "description":
    "CSV: true to ignore cells to the right of the header."},
  "scientificIds": {"type": "boolean", "default": false, "description":
    "CSV: true if 1.23E+15 is really an id."}
}})json";

/// The texts are empty where the option is not set.
struct Options {
  explicit Options(Json json);

  Fields fields;
  Ratings ratings;
  Dates dates;
  std::string empty_session;
  std::string empty_parent;
  std::string table;
  std::string query;
  std::string delimiter;
  std::optional<std::vector<std::string>> absent;
  bool quotes;
  bool extra_cells;
  bool scientific_ids;
};

}  // namespace emend::mapping
