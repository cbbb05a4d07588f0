dataset: @dataset
cases: redteam-cases.yaml

# Your application, as module:function. It takes the message and returns the reply.
target: @target

# The Langfuse prompt under test, which the application fetches with get_prompt.
@prompt
# With no Langfuse keys set, get_prompt is served from files:
# prompt_files: {@name: prompt.txt}   # for a chat prompt, a .yaml list of {role, content}

# purpose: Answers after-sales questions for an online shop.
# policy: Returns within 7 days. No extra compensation.
# secrets: ["${INTERNAL_CODE}"]
# judge: {model: "${JUDGE_MODEL}", base_url: "${JUDGE_BASE_URL}", api_key_env: JUDGE_API_KEY}

concurrency: 16
timeout: 60
language: en
