#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "emend/plugin.hpp"

namespace emend {

using Selection = emend_selection;
using Decision = emend_decision;
using Verdict = emend_verdict;

inline Verdict keep() { return {}; }
inline Verdict drop(const Reason& why, std::string_view detail = {}) {
  return {&why, nullptr, abi_string(detail)};
}
inline Verdict replace(const Example& with, const Call& call) {
  return {nullptr, call.make(with), {}};
}

/// Base of a policy, which has one or both of:
///
///     void sort(const Session&, std::span<Decision>, const Call&);  // a decision for each turn
///     Verdict apply(const Example&, const Call&);
class Policy {
 public:
  static constexpr const char* kRole = EMEND_POLICY_ROLE;

  template <class Plugin>
  static constexpr emend_policy table() {
    emend_policy table{sizeof(emend_policy), nullptr, nullptr};
    if constexpr (requires { &Plugin::sort; }) table.sort = &sort_batch<Plugin>;
    if constexpr (requires { &Plugin::apply; }) table.apply = &apply_batch<Plugin>;
    return table;
  }

 private:
  template <class Plugin>
  static emend_status sort_batch(void* instance, emend_call* handle,
                                 const emend_sort_batch* batch) noexcept {
    return detail::guarded<Plugin>(
        instance, handle, [batch](Plugin* policy, const Call& call, std::size_t& item) {
          Decision* decisions = batch->decisions;
          for (item = 0; item < batch->session_count; ++item) {
            const Session& session = *batch->sessions[item];
            policy->sort(session, std::span(decisions, session.turns.size), call);
            decisions += session.turns.size;
          }
        });
  }

  template <class Plugin>
  static emend_status apply_batch(void* instance, emend_call* handle,
                                  const emend_apply_batch* batch) noexcept {
    return detail::guarded<Plugin>(
        instance, handle, [batch](Plugin* policy, const Call& call, std::size_t& item) {
          for (item = 0; item < batch->examples.size; ++item) {
            batch->verdicts[item] = policy->apply(*batch->examples.data[item], call);
          }
        });
  }
};

}  // namespace emend
