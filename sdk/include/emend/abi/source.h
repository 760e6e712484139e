/* The source role: records in, sessions or ready-made examples out.
 *
 *   read (optional) -> convert, on any worker -> assemble (optional), on any worker
 *
 * The host may convert a record more than once, and must get the same result. */
#ifndef EMEND_ABI_SOURCE_H
#define EMEND_ABI_SOURCE_H

#include "emend/abi/example.h"
#include "emend/abi/host.h"

#define EMEND_SOURCE_ROLE "emend.source/1"

enum {
  EMEND_SOURCE_NO_PATH = 1,    /* It has no files. Needs `read`. */
  EMEND_SOURCE_RAW_RECORDS = 2 /* Its records are not JSON. Needs `read`. */
};

typedef struct emend_record {
  const emend_json* json; /* An object; NULL with EMEND_SOURCE_RAW_RECORDS. */
  emend_string bytes;
} emend_record;

/* One thing that a record gave. Exactly one of `session`, `example` and `group` is set. */
typedef struct emend_yield {
  size_t record;
  emend_session* session; /* In memory from `allocate`, as the host completes it in place. */
  const emend_example* example;
  emend_text group; /* Hold the record back for `assemble`, with all others of this key. */
} emend_yield;

typedef struct emend_source_batch {
  size_t struct_size;
  const emend_record* records; /* Their trees lie in one array, in this order. */
  size_t record_count;
  /* For `assemble`: group i is the records from group_ends[i - 1] up to group_ends[i]. Groups come
   * in order of first appearance, and their records in the order read. */
  const size_t* group_ends;
  size_t group_count;
  /* Reports a bad record. The batch goes on. */
  void (*reject)(emend_call* call, const emend_problem* problem);

  /* Set by the plugin, in order. The array must last until the instance's next call. */
  const emend_yield* yields;
  size_t yield_count;
} emend_source_batch;

/* For a source that finds its own records. When one of these fails, return EMEND_FAILED. */
typedef struct emend_feed {
  size_t struct_size;
  /* Opens the next of the source's files, or of a zip's. At the end, `name->data` is NULL. */
  emend_status (*next_file)(emend_call* call, emend_string* name);
  /* Reads the open file, decompressed. At its end, `*size` is 0. */
  emend_status (*read)(emend_call* call, char* buffer, size_t capacity, size_t* size);
  /* Copies a record. `line` is its line or row, from 1, for messages. */
  emend_status (*emit)(emend_call* call, emend_string record, uint64_t line);
} emend_feed;

typedef struct emend_source {
  size_t struct_size;
  uint64_t flags; /* EMEND_SOURCE_* */
  /* Optional; called once a run. Without it, the host finds the JSON records in the files. */
  emend_status (*read)(void* instance, emend_call* call, const emend_feed* feed);
  emend_status (*convert)(void* instance, emend_call* call, emend_source_batch* batch);
  /* Needed if `convert` yields groups. Runs once all records have been converted. */
  emend_status (*assemble)(void* instance, emend_call* call, emend_source_batch* batch);
  /* Optional, for `emend init`: 1 if a file that starts with this record is this source's. */
  uint32_t (*recognises)(const emend_json* record);
} emend_source;

#endif
