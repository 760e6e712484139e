/* Statuses, text, JSON and reasons: what every role shares. */
#ifndef EMEND_ABI_BASE_H
#define EMEND_ABI_BASE_H

#include <stddef.h>
#include <stdint.h>

typedef int32_t emend_status;
enum { EMEND_OK = 0, EMEND_FAILED = 1 };

/* Plain bytes, UTF-8 where they are text. Not NUL-terminated. */
typedef struct emend_string {
  const char* data;
  size_t size;
} emend_string;

/* Text as it stands between the quotes of a JSON string, so that it travels from a source to a
 * format without being decoded. `data` is NULL when the text is absent.
 *
 * Each text has one spelling, and equal texts have equal bytes. The escapes are \" \\ \b \f \n \r
 * and \t, and lower-case four-digit ones for the other characters below U+0020 and for U+0085,
 * U+2028 and U+2029. All else is UTF-8. The host's `escape` and `unescape` convert. */
typedef struct emend_text {
  const char* data;
  size_t size;
} emend_text;

typedef struct emend_text_list {
  const emend_text* data;
  size_t size;
} emend_text_list;

enum {
  EMEND_JSON_NULL = 0,
  EMEND_JSON_FALSE = 1,
  EMEND_JSON_TRUE = 2,
  EMEND_JSON_NUMBER = 3,
  EMEND_JSON_STRING = 4,
  EMEND_JSON_ARRAY = 5,
  EMEND_JSON_OBJECT = 6
};

/* One value in a flat, validated JSON tree. A container's first child is `node + 1`, and a
 * child's next sibling is `child + child->span`. */
typedef struct emend_json {
  const char* key;  /* Of an object's member, spelled as emend_text is. */
  const char* data; /* A string, spelled as emend_text is, or a number's own digits. */
  uint32_t key_size;
  uint32_t size; /* Bytes at `data`, or a container's children. */
  uint32_t span; /* This node and all below it. */
  uint32_t kind; /* EMEND_JSON_* */
} emend_json;

/* Microseconds since 1970-01-01T00:00:00Z, when `known` is 1. */
typedef struct emend_time {
  int64_t microseconds;
  int64_t known;
} emend_time;

/* Why something was kept, dropped or counted. It must live as long as the instance. */
typedef struct emend_reason {
  const char* code;        /* snake_case; users' scripts rely on it. */
  const char* description; /* A short phrase for people. */
} emend_reason;

#endif
