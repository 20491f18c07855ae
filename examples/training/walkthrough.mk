# From fresh tasks to a trained checkpoint's score. `make training-examples` runs this in runs/training.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
MODEL ?= HuggingFaceTB/SmolLM2-135M-Instruct

all: trained untrained dpo inspect

fresh.jsonl:
	evaluator tasks generate --server mock --count 10 --seed 7 --out $@

teachers: fresh.jsonl
	evaluator run --server mock --suite $< --split train --agent reference noop --user scripted --out $@

passes.jsonl: teachers
	evaluator export $< --format chat --only-passes --out $@

pairs.jsonl: teachers
	evaluator export $< --format preference --out $@

sft: passes.jsonl
	python $(HERE)sft.py $(MODEL) $< $@

dpo: sft pairs.jsonl
	python $(HERE)dpo.py $^ $@

grpo: sft
	python $(HERE)grpo.py $< $@

trained: grpo fresh.jsonl
	$(HERE)score.sh $< --server mock --suite fresh.jsonl --split test --out $@

untrained:
	PORT=8124 $(HERE)score.sh $(MODEL) --server mock --num-tasks 3 --out $@

inspect:
	python $(HERE)inspect_scripted.py

.PHONY: all inspect
