// Each looks at one clue, adds what it finds, and returns where to look for the next. None reads
// more than a fixed distance outside what it then skips, so the whole search takes linear time.
#pragma once

#include <cstddef>

#include "support/sensitive/finding.hpp"
#include "support/sensitive/passage.hpp"

namespace emend::sensitive {

/// Cards, IBANs, social security numbers, IP addresses and phone numbers, from any of their digits.
std::size_t match_number(const Passage& passage, std::size_t at, Findings& found);

/// For `match_number`, from the start of a run of digits. True if it has added one.
bool match_ip(const Passage& passage, std::size_t at, Findings& found);

/// An e-mail address, or a URL's password, from its "@" or "%40".
std::size_t match_at_sign(const Passage& passage, std::size_t at, Findings& found);

/// API keys and JWTs, from any byte of a long word.
std::size_t match_long_word(const Passage& passage, std::size_t at, Findings& found);

/// From the "-BEGIN" of its first line.
std::size_t match_private_key(const Passage& passage, std::size_t at, Findings& found);

/// What follows "password" or "pwd", from any letter of those.
std::size_t match_named_password(const Passage& passage, std::size_t at, Findings& found);

/// The whole passage, if its label calls it a password.
void match_labelled_password(const Passage& passage, Findings& found);
bool names_password(std::string_view name);

/// "$PASSWORD", "<your password>", "xxxx" and the like.
bool is_stand_in(std::string_view password);

}  // namespace emend::sensitive
