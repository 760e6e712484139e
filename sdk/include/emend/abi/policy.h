/* The policy role. A policy sorts turns into sets, or passes verdicts on examples, or both. */
#ifndef EMEND_ABI_POLICY_H
#define EMEND_ABI_POLICY_H

#include "emend/abi/example.h"
#include "emend/abi/host.h"

#define EMEND_POLICY_ROLE "emend.policy/1"

enum {
  EMEND_TARGET_NONE = 0,
  EMEND_TARGET_ORIGINAL = 1,
  EMEND_TARGET_PREFERRED = 2,
  EMEND_TARGET_PICKED = 3
};

/* A turn joins a set when either message is set. The host then makes the example. */
typedef struct emend_selection {
  const emend_message* expected;
  const emend_message* rejected;
  const emend_reason* reason; /* The rule that decided, either way. Optional. */
  uint32_t target;            /* EMEND_TARGET_*: what `expected` is. */
  uint32_t reserved;
} emend_selection;

typedef struct emend_decision {
  emend_selection sets[4];      /* By EMEND_SET_*. */
  const emend_reason* left_out; /* What to count the turn under if it joins no set. */
} emend_decision;

typedef struct emend_sort_batch {
  size_t struct_size;
  const emend_session* const* sessions;
  size_t session_count;
  /* To fill: one for each turn, session after session. They arrive zeroed. The host ignores
   * those of turns that are not completed. */
  emend_decision* decisions;
} emend_sort_batch;

/* Zero keeps the example as it is. */
typedef struct emend_verdict {
  const emend_reason* dropped;
  const emend_example* replacement;
  emend_string detail; /* For `emend explain`. Optional. */
} emend_verdict;

typedef struct emend_apply_batch {
  size_t struct_size;
  emend_example_list examples;
  emend_verdict* verdicts; /* To fill: one for each example. They arrive zeroed. */
} emend_apply_batch;

/* At least one function is set. Both may see a batch more than once, on any worker. */
typedef struct emend_policy {
  size_t struct_size;
  emend_status (*sort)(void* instance, emend_call* call, const emend_sort_batch* batch);
  emend_status (*apply)(void* instance, emend_call* call, const emend_apply_batch* batch);
} emend_policy;

#endif
