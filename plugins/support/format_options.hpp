// Schemas of the options that several formats share. Macros, so that literals can be joined.
#pragma once

#define EMEND_ALTERNATE_OPTION                                            \
  R"("alternate": {"type": "boolean", "default": false, "description": )" \
  R"("Join adjacent user messages, for services and templates that refuse them."})"

#define EMEND_REASONING_OPTION                                            \
  R"("reasoning": {"type": "boolean", "default": false, "description": )" \
  R"("Write the target's own reasoning. That of the context is never written."})"
