// API keys, JWTs and private keys.
#include <array>
#include <bitset>
#include <string>
#include <string_view>

#include "support/sensitive/clues.hpp"
#include "support/sensitive/cues.hpp"
#include "support/sensitive/matchers.hpp"

namespace emend::sensitive {
namespace {

constexpr bool is_base64(char c) { return is_alnum(c) || c == '+' || c == '/' || c == '='; }
constexpr bool is_base64url(char c) { return is_alnum(c) || c == '-' || c == '_'; }
constexpr bool is_dotted(char c) { return is_base64url(c) || c == '.'; }
constexpr bool is_capital_or_digit(char c) { return is_upper(c) || is_digit(c); }
constexpr bool is_name(char c) { return is_alnum(c) || c == '_'; }
constexpr bool is_path(char c) { return is_alnum(c) || c == '/'; }

struct KeyShape {
  std::string_view prefix;
  std::size_t fewest;  // Bytes after the prefix.
  bool (*is_in_key)(char);
};

// clang-format off
constexpr std::array<KeyShape, 52> kKeyShapes{{
    {"sk-", 20, is_base64url},  // OpenAI, Anthropic, OpenRouter, DeepSeek and others
    {"AKIA", 16, is_capital_or_digit}, {"ASIA", 16, is_capital_or_digit},  // AWS
    {"ghp_", 30, is_alnum}, {"gho_", 30, is_alnum}, {"ghu_", 30, is_alnum},  // GitHub
    {"ghs_", 30, is_alnum}, {"ghr_", 30, is_alnum}, {"github_pat_", 30, is_name},
    {"glpat-", 20, is_dotted}, {"glrt-", 20, is_dotted},  // GitLab
    {"AIza", 30, is_base64url}, {"GOCSPX-", 24, is_base64url}, {"ya29.", 30, is_dotted},  // Google
    {"hf_", 30, is_alnum},  // Hugging Face
    {"xoxb-", 16, is_base64url}, {"xoxp-", 16, is_base64url}, {"xoxa-", 16, is_base64url},  // Slack
    {"xoxr-", 16, is_base64url}, {"xoxs-", 16, is_base64url}, {"xoxe-", 16, is_base64url},
    {"xapp-", 16, is_base64url}, {"hooks.slack.com/services/", 30, is_path},
    {"sk_live_", 10, is_alnum}, {"rk_live_", 10, is_alnum}, {"sk_test_", 10, is_alnum},  // Stripe
    {"rk_test_", 10, is_alnum}, {"whsec_", 24, is_base64},
    {"SG.", 60, is_dotted}, {"xkeysib-", 60, is_base64url},  // SendGrid, Brevo
    {"SK", 32, is_hex}, {"key-", 32, is_hex},  // Twilio, Mailgun
    {"npm_", 36, is_alnum}, {"pypi-", 50, is_base64url}, {"dckr_pat_", 24, is_base64url},
    {"gsk_", 40, is_alnum}, {"xai-", 40, is_alnum}, {"pplx-", 40, is_alnum},  // Groq, xAI, Perplexity
    {"r8_", 30, is_alnum}, {"tgp_v1_", 30, is_base64url},  // Replicate, Together
    {"nvapi-", 40, is_base64url}, {"lsv2_", 30, is_name}, {"pcsk_", 40, is_name},  // NVIDIA, LangSmith, Pinecone
    {"dapi", 32, is_hex}, {"dop_v1_", 64, is_hex}, {"hvs.", 24, is_base64url},  // Databricks, DigitalOcean, Vault
    {"shpat_", 32, is_hex}, {"shpss_", 32, is_hex}, {"sq0atp-", 22, is_base64url},  // Shopify, Square
    {"lin_api_", 40, is_alnum}, {"ntn_", 40, is_alnum}, {"ATATT3", 60, is_base64url}}};  // Linear, Notion, Atlassian
// clang-format on

/// Enough of a word to judge it by.
constexpr std::size_t kSample = 96;

/// Unlike "your-api-key-goes-here", "XXXXXXXXXXXXXXXX" or "learn-pipeline-tutorial-2".
bool looks_random(std::string_view body) {
  std::bitset<128> seen;
  std::size_t run = 0;
  std::size_t longest_run = 0;
  std::size_t changes = 0;
  const auto class_of = [](char c) { return is_digit(c) ? 0 : is_upper(c) ? 1 : 2; };
  for (std::size_t i = 0; i < body.size(); ++i) {
    seen.set(static_cast<std::size_t>(body[i]));
    run = is_alnum(body[i]) ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
    if (run > 1 && class_of(body[i]) != class_of(body[i - 1])) ++changes;
  }
  const std::string lower = lower_case(body);
  const bool is_filler = lower.find("xxxxxx") != std::string::npos || lower.starts_with("your");
  return !is_filler && seen.count() >= 5 && (longest_run >= 16 || changes >= 6);
}

/// These return the end, or 0.
std::size_t match_prefixed(const Passage& in, std::size_t at, Findings& found) {
  for (const auto& [prefix, fewest, is_in_key] : kKeyShapes) {
    if (in[at] != prefix[0] || !in.has_at(at, prefix)) continue;
    const std::size_t body = at + prefix.size();
    std::size_t end = in.skip(body, is_in_key, kSample);
    if (end - body < fewest || !looks_random(in.between(body, end))) continue;
    if (is_in_key == is_capital_or_digit && (end - body > fewest || is_alnum(in[end]))) continue;
    end = in.skip_back(in.skip(end, is_in_key), [](char c) { return c == '.'; });
    found.push_back({at, end, kApiKey, std::string(in.between(at, end))});
    return end;
  }
  return 0;
}

/// Its header is JSON in base64, and so starts with "eyJ" or, when indented, "ewo" or "eyA".
std::size_t match_jwt(const Passage& in, std::size_t at, Findings& found) {
  if (!in.has_at(at, "eyJ") && !in.has_at(at, "ewo") && !in.has_at(at, "eyA")) return 0;
  const std::size_t header_end = in.skip(at, is_base64url);
  std::size_t end = header_end;
  std::size_t parts = 1;
  const std::size_t most = in.has_at(end, ".e") ? 3 : 5;  // An encrypted one has five.
  for (; parts < most; ++parts) {
    const std::size_t dot = in.skip(
        end, [](char c) { return c == '='; }, 2);
    if (in[dot] != '.' || (!is_base64url(in[dot + 1]) && parts > 1)) break;
    end = in.skip(dot + 1, is_base64url);
  }
  const bool has_claims = in.has_at(header_end, ".ey") && end - header_end > 10;
  if (header_end - at < 10 || (parts < 3 && !has_claims)) return header_end;
  found.push_back({at, end, kJwt, std::string(in.between(at, end))});
  return end;
}

/// A key without a prefix is told from a hash only by the words before it.
void match_announced(const Passage& in, std::size_t begin, std::size_t end, Findings& found) {
  end = in.skip_back(end, [](char c) { return c == '.'; });
  if (end < begin + 20 || end > begin + 512 || in[end] == '(' || in.has_at(begin, "//")) return;
  const std::string_view word = in.between(begin, end);
  const auto has = [word](auto test) { return std::ranges::any_of(word, test); };
  std::size_t changes = 0;
  for (std::size_t i = 1; i < word.size(); ++i) {
    const bool is_new_word =
        is_upper(word[i - 1]) && is_lower(word[i]) && is_lower(in[begin + i + 1]);
    if (is_alnum(word[i - 1]) && is_alnum(word[i]) && !is_new_word &&
        (is_digit(word[i - 1]) != is_digit(word[i]) ||
         is_upper(word[i - 1]) != is_upper(word[i]))) {
      ++changes;
    }
  }
  if (changes * (has(is_digit) ? 6 : 3) < word.size() || word.starts_with("0x") ||
      !looks_random(word))
    return;
  const bool is_named = cue_before(in, begin).names(Topic::kSecret);
  found.push_back({begin,
                   in.skip(
                       end, [](char c) { return c == '='; }, 2),
                   kApiKey, std::string(word), sure_if(is_named)});
}

}  // namespace

std::size_t match_long_word(const Passage& passage, std::size_t at, Findings& found) {
  const std::size_t begin = passage.skip_back(at, Clues::is_word_byte);
  const std::size_t end = passage.skip(at, Clues::is_word_byte);
  const std::string_view word = passage.between(begin, end);
  constexpr std::size_t kShortestBlob = 1024;
  if (passage.has_before(begin, ";base64,") ||
      (word.size() > kShortestBlob && std::ranges::all_of(word, is_base64)))
    return end;
  const std::size_t known = found.size();
  std::size_t next = begin;
  while (next < end) {
    std::size_t matched = 0;
    if (passage.starts_word(next)) matched = match_jwt(passage, next, found);
    if (matched == 0 && passage.starts_word(next)) matched = match_prefixed(passage, next, found);
    next = std::max(next + 1, matched);
  }
  if (found.size() == known) match_announced(passage, begin, end, found);
  return next;
}

std::size_t match_private_key(const Passage& passage, std::size_t at, Findings& found) {
  const auto is_dash = [](char c) { return c == '-'; };
  const auto is_title = [](char c) { return is_capital_or_digit(c) || c == ' '; };
  const std::size_t title_end = passage.skip(at + 1, is_title, 48);
  if (!passage.has_at(at, "-BEGIN ") || passage[title_end] != '-' ||
      passage.between(at, title_end).find("PRIVATE KEY") == std::string_view::npos) {
    return at + 1;
  }
  const std::size_t body = passage.skip(title_end, is_dash, 5);
  const std::size_t dashes = std::min(passage.text.find("---", body), passage.text.size());
  const std::size_t footer = passage.skip(dashes, is_dash, 5);
  const bool is_whole = passage.has_at(footer, "END ");

  // Code and prose mention the first and last lines too, but without base64 between them.
  constexpr std::size_t kLongestPreamble = 200;
  std::string key;
  std::size_t end = body;
  for (std::size_t next = body; next < dashes;) {
    const std::size_t line_end = passage.skip(next, is_base64);
    const std::string_view line = passage.between(next, line_end);
    const bool is_last_line = !key.empty() && !line.empty() && next <= end + 2 &&
                              passage[next - 1] == '\n' && passage[line_end] != ' ';
    const bool is_all =
        is_whole && line.size() >= 4 && next <= body + 2 && passage[next - 1] == '\n';
    if (line.size() >= 20 || is_last_line || is_all) {
      key += line;
      end = line_end;
    }
    next = line_end + 1;
    if (next > end + (key.empty() || is_whole ? kLongestPreamble : 16)) break;
  }
  if (key.empty()) return body;
  if (is_whole && dashes <= end + kLongestPreamble)
    end = passage.skip(passage.skip(footer, is_title, 48), is_dash, 5);
  found.push_back({passage.skip_back(at, is_dash, 4), end, kPrivateKey, std::move(key)});
  return end;
}

}  // namespace emend::sensitive
