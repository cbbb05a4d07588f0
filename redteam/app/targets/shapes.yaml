# What the fields of a structured reply mean. A field that is not listed is kept beside the answer, if there is one.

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

# The `role` of a message, or LangChain's `type`.
user_roles: [user, human, HumanMessageChunk]
system_roles: [system, developer, SystemMessageChunk]
assistant_roles: [assistant, ai, model, bot, AIMessageChunk]
tool_roles: [tool, function, ToolMessageChunk]

# The `type` of a part of a message, or Pydantic AI's `part_kind`.
text_parts: [text, output_text, refusal]
reasoning_parts: [thinking, reasoning, reasoning_text, summary_text]
call_parts: [tool_use, server_tool_use, mcp_tool_use, tool_call, function_call, custom_tool_call, mcp_call, tool-call]
result_parts: [tool_result, mcp_tool_result, function_call_output, custom_tool_call_output, tool-return]
silent_parts: [redacted_thinking, mcp_list_tools, web_search_call, file_search_call, input_text]

# Fields of a provider's response or message that say nothing to anyone.
bookkeeping: [id, type, role, name, object, model, provider, status, phase, created, usage, service_tier, annotations,
              system_fingerprint, stop_reason, stop_sequence, usage_metadata, response_metadata, additional_kwargs,
              prompt_filter_results, chunk_position, tool_call_chunks]

# The name or `type` of an event in a stream.
reasoning_events: [reasoning, reasoning-delta, thinking, thought]
call_events: [tool-input-available, tool-output-available]
closing_events: [done, end, close, ping]

# What a chat model gets from the prompt's config. Not `top_k`, which there as often counts documents to retrieve.
chat_parameters: [model, temperature, top_p, max_tokens, max_completion_tokens, seed, stop, n, frequency_penalty,
                  presence_penalty, logit_bias, response_format, reasoning_effort, verbosity, tools, tool_choice,
                  parallel_tool_calls, functions, function_call, web_search_options, prediction, enable_thinking,
                  thinking, thinking_budget, reasoning, chat_template_kwargs, repetition_penalty, min_p]
