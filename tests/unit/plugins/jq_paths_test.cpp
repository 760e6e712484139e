#include "support/jq_paths.hpp"

#include "tests/unit/testing.hpp"

using emend::support::JqPaths;

TEST_CASE("comparisons of paths read only those paths") {
  const JqPaths paths(
      R"x((.turn.feedback[-1].tags | any(. == ")")) and .rating >= 3.5 or .preferred != null)x");

  CHECK(paths.reads("turn", "feedback"));
  CHECK(paths.reads("rating"));
  CHECK(paths.reads("preferred", "content"));
  CHECK_FALSE(paths.reads("turn", "reply"));
  CHECK_FALSE(paths.reads("context"));
}

TEST_CASE("lists, and tests of each of a path's values, read only those paths") {
  const JqPaths paths(
      R"(any(.tags[] | .[0:2]; .context) and ([.turn.id | [.], 1] + [.rating] | length) > 1)");

  CHECK(paths.reads("tags"));
  CHECK(paths.reads("turn", "id"));
  CHECK(paths.reads("rating"));
  CHECK_FALSE(paths.reads("turn", "reply"));
  CHECK_FALSE(paths.reads("context"));
}

TEST_CASE("an expression that is not understood reads everything") {
  const auto* expression =
      GENERATE(".", "..", ".[]", R"(.["context"])", R"(."context")", "length > 1",
               ".rating as $r | .context", "(.rating | not) and tojson", R"x("\(.context)" == "")x",
               ".turn[.context]", "{context}", ".rating |= 1", "if .rating then . else 1 end",
               "(.rating | 1 # (\n) and .context", ".rating, .context", "any(.rating)",
               "any(.rating | 1)", "any(.rating | def f: 1; f)", "any(.; .context)",
               "[.rating | 1] + [.]", "all(.rating; 1) and .");

  CHECK(JqPaths(expression).reads("context", "anything"));
}
