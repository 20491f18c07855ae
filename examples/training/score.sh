#!/usr/bin/env bash
# Serves a model with `transformers serve`, runs it as the agent, and stops the server.
#
#     score.sh MODEL_OR_FOLDER [OPTIONS OF evaluator run]
set -euo pipefail
model=$1 port=${PORT:-8123} log=$(mktemp)
shift

transformers serve "$model" --host 127.0.0.1 --port "$port" --dtype float32 > "$log" 2>&1 &
server=$!
trap 'rm "$log"; kill $server 2> /dev/null || true; wait' EXIT
until grep -q "running on" "$log"; do
    kill -0 $server 2> /dev/null || { cat "$log"; exit 1; }
    sleep 1
done

evaluator run --agent-llm "hosted_vllm/$model" --user scripted --max-concurrency 1 \
    --agent-llm-args "{\"api_base\": \"http://127.0.0.1:$port/v1\", \"max_tokens\": ${MAX_TOKENS:-48}}" "$@"
