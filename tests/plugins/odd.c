/* A format that writes "x" for each example, described in ways that the build picks by macro. */
#include "emend/abi.h"

static emend_status encode(void* instance, emend_call* call, const emend_encode_batch* batch) {
  (void)instance;
  (void)call;
  if (batch->rows->grow(batch->rows, batch->examples.size) != EMEND_OK) return EMEND_FAILED;
  for (size_t i = 0; i < batch->examples.size; ++i) {
    batch->rows->data[batch->rows->size++] = 'x';
    batch->row_ends[i] = batch->rows->size;
  }
  return EMEND_OK;
}

static emend_status fail(void* instance, emend_call* call, const emend_files* files) {
  (void)instance;
  (void)call;
  (void)files;
  return EMEND_FAILED;
}

const emend_library* emend_plugin_entry(const emend_host* host) {
  static struct {
    emend_format known;
    emend_status (*from_the_future)(void*, emend_call*, const emend_files*);
  } table = {{.struct_size = sizeof(emend_format), .encode = encode}, fail};
  static emend_plugin plugin = {
      .struct_size = sizeof plugin, .role = EMEND_FORMAT_ROLE, .name = "odd", .table = &table};
  static const emend_plugin* const plugins[] = {&plugin};
  static emend_library library = {sizeof library, EMEND_ABI_VERSION, plugins, 1};
  (void)host;
#if defined(SHORTER_TABLE)
  table.known.struct_size = offsetof(emend_format, begin);
  table.known.begin = fail; /* Past the stated size, so never to be called. */
#elif defined(LONGER_TABLE)
  table.known.struct_size = sizeof table;
#elif defined(NEWER_ABI)
  library.abi_version = EMEND_ABI_VERSION + 1;
#elif defined(NO_ENCODE)
  table.known.encode = NULL;
#elif defined(TAKEN_NAME)
  plugin.name = "openai_chat_sft";
#endif
  return &library;
}
