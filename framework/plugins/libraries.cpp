#include "framework/plugins/libraries.hpp"

#include <dlfcn.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <string>

#include "framework/plugins/services.hpp"

namespace emend::host {
namespace {

constexpr const char* kEntry = "emend_plugin_entry";

boost::dll::shared_library load(const std::filesystem::path& path) {
  namespace mode = boost::dll::load_mode;
  try {
    return boost::dll::shared_library(
        path, mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE));
  } catch (const std::exception& error) {
    // Only the part from dlerror() is true: the code after it is always "Bad file descriptor".
    const std::string text = error.what();
    const std::string opening = "dlerror: ";
    const std::size_t start =
        text.find(opening) == std::string::npos ? 0 : text.find(opening) + opening.size();
    throw UsageError("cannot load a plugin: " + text.substr(start, text.rfind(')') - start));
  }
}

}  // namespace

std::filesystem::path installation_folder() {
  return boost::dll::program_location().parent_path().parent_path() / "lib" / "emend";
}

emend_library open_library(const std::filesystem::path& absolute_path) {
  const auto refuse = [&](const std::string& why) {
    return UsageError(absolute_path.string() + ": " + why);
  };
  const boost::dll::shared_library file = load(absolute_path);
  if (!file.has(kEntry))
    throw refuse("is not an emend plugin: it does not export " + std::string(kEntry));
  const emend_library* described = file.get<decltype(emend_plugin_entry)>(kEntry)(&services());
  if (described == nullptr) throw refuse("the library declined to load");
  const auto library = copy_sized<emend_library>(described);
  if (library.abi_version > EMEND_ABI_VERSION) {
    throw refuse("needs a newer emend: it was built for plugin ABI " +
                 std::to_string(library.abi_version) + ", and this is " +
                 std::to_string(EMEND_ABI_VERSION));
  }
  return library;
}

}  // namespace emend::host
