/* A policy in plain C: drops examples whose expected reply has more than `bytes` bytes. */
#include "emend/abi.h"

static const emend_host* services;
static const emend_reason too_long = {"too_long", "the reply is too long"};

static emend_status create(emend_call* call, const emend_json* options, emend_string folder,
                           void** instance) {
  (void)folder;
  const emend_json* bytes = options + 1; /* The only member. */
  size_t* limit = services->allocate(call, sizeof *limit);
  if (limit == NULL) return EMEND_FAILED;
  *limit = 0;
  for (uint32_t i = 0; i < bytes->size; ++i) *limit = *limit * 10 + (size_t)(bytes->data[i] - '0');
  *instance = limit;
  return EMEND_OK;
}

static emend_status apply(void* instance, emend_call* call, const emend_apply_batch* batch) {
  for (size_t i = 0; i < batch->examples.size; ++i) {
    const emend_message* reply = batch->examples.data[i]->expected.message;
    emend_string text = {NULL, 0};
    if (reply != NULL && services->unescape(call, reply->text, &text) != EMEND_OK)
      return EMEND_FAILED;
    if (text.size > *(const size_t*)instance) batch->verdicts[i].dropped = &too_long;
  }
  return EMEND_OK;
}

const emend_library* emend_plugin_entry(const emend_host* host) {
  static const emend_policy policy = {.struct_size = sizeof policy, .apply = apply};
  static const emend_plugin plugin = {
      .struct_size = sizeof plugin,
      .role = EMEND_POLICY_ROLE,
      .name = "at_most",
      .options_schema =
          "{\"properties\": {\"bytes\": {\"type\": \"integer\", \"minimum\": 0, \"default\": 10}}}",
      .create = create,
      .table = &policy};
  static const emend_plugin* const plugins[] = {&plugin};
  static const emend_library library = {sizeof library, EMEND_ABI_VERSION, plugins, 1};
  services = host;
  return &library;
}
