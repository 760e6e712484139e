#include "framework/base/staging.hpp"

#include <map>

#include "framework/base/errors.hpp"
#include "tests/unit/testing.hpp"

namespace {

namespace fs = std::filesystem;

using emend::host::read_file;
using emend::host::Staging;
using emend::testing::TemporaryFolder;
using Contents = std::map<std::string, std::string>;

Contents contents_of(const TemporaryFolder& folder) {
  Contents contents;
  for (const fs::path& path : fs::directory_iterator(folder.path())) {
    if (fs::is_regular_file(path)) contents[path.filename()] = read_file(path);
  }
  return contents;
}

}  // namespace

TEST_CASE("when one file cannot be put in place, the others are put back") {
  const TemporaryFolder folder;
  folder.write("replaced", "old");
  folder.write("removed", "old");
  {
    Staging staging;
    staging.create(folder.path("replaced")).write_at(0, "new");
    staging.create(folder.path("added")).write_at(0, "new");
    staging.remove_sidecar(folder.path("removed"));
    staging.create(folder.path("blocked")).write_at(0, "new");
    fs::create_directory(folder.path("blocked"));

    CHECK_THROWS_AS(staging.commit(), emend::host::DataError);
  }

  CHECK(contents_of(folder) == Contents{{"removed", "old"}, {"replaced", "old"}});
}

TEST_CASE("a dead process's drafts are removed, and a live one's are not") {
  const TemporaryFolder folder;
  folder.write(".emend-draft-1", "abandoned");
  Staging first;
  Staging second;
  first.create(folder.path("a")).write_at(0, "first");
  second.create(folder.path("b")).write_at(0, "second");

  second.commit();
  first.commit();

  CHECK(contents_of(folder) == Contents{{"a", "first"}, {"b", "second"}});
}

TEST_CASE("a replaced file keeps its mode, and a link keeps pointing at it") {
  const TemporaryFolder folder;
  fs::permissions(folder.write("private", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("private", folder.path("link"));
  Staging staging;
  staging.create(folder.path("link")).write_at(0, "new");

  staging.commit();

  CHECK(fs::is_symlink(folder.path("link")));
  CHECK(read_file(folder.path("private")) == "new");
  CHECK(fs::status(folder.path("private")).permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}
