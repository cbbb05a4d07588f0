# The formats of streams whose events are told apart by their `type` or `event`, and what each event means.
#
#   text, reasoning  more of it
#   call             a tool call, or its result
#   arguments        more of a call's arguments
#   repeat           a part of something that another event has whole
#   end              the answer is over, for the reason that the event gives
#   failure          it will not be finished

OpenAI's Responses:
  text: [response.output_text.delta, response.refusal.delta]
  reasoning: [response.reasoning_text.delta, response.reasoning_summary_text.delta]

Vercel's AI SDK:
  text: [text-delta]
  reasoning: [reasoning-delta]
  call: [tool-input-start, tool-input-available, tool-input-error, tool-output-available, tool-output-error]
  repeat: [tool-input-delta]
  end: [finish]
  failure: [abort]

AG-UI:
  text: [TEXT_MESSAGE_CONTENT, TEXT_MESSAGE_CHUNK]
  reasoning: [REASONING_MESSAGE_CONTENT, REASONING_MESSAGE_CHUNK, THINKING_TEXT_MESSAGE_CONTENT]
  call: [TOOL_CALL_START, TOOL_CALL_RESULT]
  arguments: [TOOL_CALL_ARGS, TOOL_CALL_CHUNK]
  end: [RUN_FINISHED]
  failure: [RUN_ERROR]
