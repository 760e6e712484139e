#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace emend::sensitive {

/// Of two findings with one extent, the earlier kind wins. A team's own kinds follow these.
enum Kind : std::uint32_t {
  kPrivateKey,
  kJwt,
  kApiKey,
  kPassword,
  kEmail,
  kIban,
  kCard,
  kSsn,
  kIp,
  kPhone,
  kBuiltInKinds
};

struct KindName {
  std::string_view option;
  std::string_view placeholder;
};

inline constexpr std::array<KindName, kBuiltInKinds> kKindNames{{{"privateKey", "PRIVATE_KEY"},
                                                                 {"jwt", "JWT"},
                                                                 {"apiKey", "API_KEY"},
                                                                 {"password", "PASSWORD"},
                                                                 {"email", "EMAIL"},
                                                                 {"iban", "IBAN"},
                                                                 {"card", "CARD"},
                                                                 {"ssn", "SSN"},
                                                                 {"ip", "IP"},
                                                                 {"phone", "PHONE"}}};

/// A bit for each built-in kind.
using Kinds = std::uint32_t;
inline constexpr Kinds kAllKinds = (1U << kBuiltInKinds) - 1;
inline constexpr Kinds kSecretKinds = (1U << kEmail) - 1;

enum class Standing : std::uint8_t {
  kPlaceholder,  // Such as [EMAIL_1], there already.
  kSure,
  kPossible  // Such as bare digits: sensitive only if the same value is sure somewhere else.
};

struct Finding {
  std::size_t begin;
  std::size_t end;
  std::uint32_t kind;
  std::string value;  // One spelling for all the ways to write it.
  Standing standing = Standing::kSure;
  /// For a number in JSON, how many strings that JSON is nested in. Text needs quotes there.
  std::uint8_t number_depth = 0;
};

using Findings = std::vector<Finding>;

constexpr Standing sure_if(bool is_sure) { return is_sure ? Standing::kSure : Standing::kPossible; }

}  // namespace emend::sensitive
