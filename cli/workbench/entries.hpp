// Examples as the API shows them. They are spelled by hand, so that numbers keep their digits.
#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "framework/workbench/catalog.hpp"

namespace emend::cli {

class EntryWriter {
 public:
  explicit EntryWriter(host::Catalog& catalog);

  std::string brief(const host::Visit& visit);
  std::string full(const host::Visit& visit);
  /// The visit must be with all policies. `change` may be empty.
  std::string detail(const host::Visit& visit, const std::string& change);

 private:
  boost::json::object describe(const host::Visit& visit);
  std::string write(const Example& example, const host::Visit& visit) const;
  [[nodiscard]] std::string write_history(Text id) const;

  host::Catalog* catalog_;
  std::shared_ptr<host::Instance> format_;
};

/// `{set, row, why}`: what the format writes for the example, or why nothing.
boost::json::object describe_row(const host::ExportStep& format, const host::Visit& visit);

}  // namespace emend::cli
