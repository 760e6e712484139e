/* Conversations, as every chat source yields them. A zeroed member is an absent one. */
#ifndef EMEND_ABI_SESSION_H
#define EMEND_ABI_SESSION_H

#include "emend/abi/base.h"

enum {
  EMEND_ROLE_USER = 0,
  EMEND_ROLE_ASSISTANT = 1,
  EMEND_ROLE_SYSTEM = 2,
  EMEND_ROLE_TOOL = 3,
  EMEND_ROLE_DEVELOPER = 4,
  EMEND_ROLE_FUNCTION = 5
};

typedef struct emend_tool_call {
  emend_text id;
  emend_text name;
  emend_text arguments; /* JSON text, or whatever the model wrote in its place. */
} emend_tool_call;

typedef struct emend_tool_call_list {
  const emend_tool_call* data;
  size_t size;
} emend_tool_call_list;

typedef struct emend_message {
  uint32_t role; /* EMEND_ROLE_* */
  uint32_t reserved;
  emend_text text;
  const emend_json* parts; /* OpenAI-style content parts, in place of `text`. */
  emend_tool_call_list tool_calls;
  emend_text tool_call_id;
  emend_text name;
  emend_text reasoning;
  const emend_json* weight;
  const emend_json* extra;
} emend_message;

typedef struct emend_message_list {
  const emend_message* const* data;
  size_t size;
} emend_message_list;

enum {
  EMEND_RATING_ABSENT = 0,
  EMEND_RATING_POSITIVE = 1,
  EMEND_RATING_NEGATIVE = 2,
  EMEND_RATING_NUMBER = 3,
  EMEND_RATING_WITHDRAWN = 4
};

typedef struct emend_feedback {
  emend_time at;
  uint32_t rating; /* EMEND_RATING_* */
  uint32_t reserved;
  double score; /* With EMEND_RATING_NUMBER. */
  const emend_message* preferred;
  emend_text lost_to;
  emend_text_list tags;
  emend_text comment;
  const emend_json* extra;
} emend_feedback;

typedef struct emend_feedback_list {
  const emend_feedback* data;
  size_t size;
} emend_feedback_list;

enum {
  EMEND_TURN_COMPLETED = 0,
  EMEND_TURN_FAILED = 1,
  EMEND_TURN_CANCELED = 2,
  EMEND_TURN_INTERRUPTED = 3
};

typedef struct emend_turn {
  emend_text id;        /* If absent, the host sets the turn's position, from 1. */
  emend_text parent_id; /* Absent: the turn before. Empty: the top. */
  emend_time at;
  uint32_t status;      /* EMEND_TURN_* */
  uint32_t has_context; /* 1 if `context` is known, even as empty. */
  emend_message_list context;
  const emend_message* system; /* If absent, the host sets the inherited one. */
  const emend_json* tools;     /* Likewise. */
  const emend_message* input;
  emend_message_list steering;
  emend_message_list steps;
  const emend_message* reply;
  emend_feedback_list feedback;
  emend_text_list trace_ids;
  const emend_json* responder;
  const emend_json* model;
  const emend_json* attributes;
  const emend_json* extra;

  /* The host sets the rest before a policy sees the turn. */
  const struct emend_turn* parent;
  const emend_feedback* latest_rating;
  const emend_message* latest_edit;
  const struct emend_turn* lost_to;
} emend_turn;

typedef struct emend_turn_list {
  emend_turn* data;
  size_t size;
} emend_turn_list;

typedef struct emend_session {
  emend_text id;
  emend_text user;
  const emend_message* system;
  const emend_json* tools; /* An array of OpenAI-style function definitions. */
  emend_turn_list turns;
  const emend_json* attributes;
  const emend_json* extra;
} emend_session;

#endif
