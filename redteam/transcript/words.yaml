# What providers, frameworks and applications call things.

# The `role` of a message, LangChain's `type` or class, or Pydantic AI's `kind`, in lower case.
user_roles: [user, human, humanmessage, humanmessagechunk, request]
system_roles: [system, developer, systemmessage, systemmessagechunk]
assistant_roles: [assistant, ai, model, bot, aimessage, aimessagechunk, response]
tool_roles: [tool, function, toolmessage, toolmessagechunk]

# The `type` of a part of a message, or Pydantic AI's `part_kind`.
text_parts: [text, input_text, output_text, refusal, user-prompt]
reasoning_parts: [thinking, reasoning, reasoning_text, summary_text]
call_parts: [tool_use, tool_call, function_call, custom_tool_call, invalid_tool_call, tool-call]  # others are hosted
silent_parts: [redacted_thinking, mcp_list_tools]

# Fields of a provider's response or message that say nothing to anyone.
bookkeeping: [id, type, role, name, object, model, provider, status, phase, created, usage, service_tier, annotations,
              system_fingerprint, stop_sequence, usage_metadata, response_metadata, additional_kwargs,
              prompt_filter_results, chunk_position, tool_call_chunks]

# The fields of an application's own object. One that is not listed is kept beside the answer, if there is one.
answer: [reply, answer, response, output, output_text, final_answer, final_output, structured_response, completion,
         generation, result, content, text, data, messages, parts]
# Of those, the ones that hold anything, and so are the answer only if no other is there.
holders: [data, result]
# And the ones that a model fills, so that all inside them is the answer.
structured: [structured_response, final_output]
# Came with the answer. Searched for secrets, but not taken as said to the user.
reasoning: [reasoning, reasoning_content, reasoning_details, thinking, thought, thoughts]
sources: [context, documents, source_documents, source_nodes, intermediate_steps]
# Repeats the user's message, which we go by only when the message itself is not known.
echo: [input, question, query, prompt, message, user_input, user_message]
history: [history, chat_history, conversation_history]

# The name or `type` of an event in an application's own stream.
reasoning_events: [reasoning, thinking, thought]
closing_events: [done, end, close, finish]

# Why an answer ended, in lower case and with `_` for `-`. An answer with any other reason is not complete.
# A limit on tokens is the application's own setting, so its users get that same answer.
complete: [stop, end_turn, stop_sequence, eos, eos_token, complete, completed, succeeded, partial_succeeded,
           tool_calls, tool_call, tool_use, function_call, pause_turn,
           length, max_tokens, max_output_tokens, model_length, model_context_window_exceeded]
filtered: [content_filter, content_filtered, guardrail_intervened, refusal, sensitive, safety, prohibited_content,
           blocklist, spii, recitation, model_armor, image_safety, image_prohibited_content, image_recitation]

# The `code` of a filter's error, and the classes in which the clients of OpenAI and LiteLLM raise one.
filter_codes: [content_filter, content_policy_violation, image_content_policy_violation, invalid_prompt, bio_policy,
               misalignment_policy_violation, data_inspection_failed]
filter_classes: [ContentFilterFinishReasonError, ContentPolicyViolationError]
# Regular expressions for the same in a span, which keeps the message and often not the code.
filter_messages:
  - 'content.?filter'
  - 'content.(?:management.)?policy'
  - 'violat\w+ (?:our |the )?(?:usage|guardrail) polic'
  - 'ResponsibleAIPolicyViolation'
  - 'data.?inspection.?failed'
  - 'contain inappropriate content'
  - 'content exists risk'
  - 'input was flagged'
  - 'guardrail.intervened'
  - 'blocked by (?:\w+ ){0,2}(?:guardrail|moderation)'
  - '敏感(?:内容|信息|词)'
# A status that no filter answers with, whatever the message goes on to say.
outage_messages:
  - '(?:^|code\W{1,4}|status\W{1,4}|HTTP )(?:40[12478]|429|5\d\d)\b'
