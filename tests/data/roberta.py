#!/usr/bin/env python3
"""Writes what the `transformers` package makes of a sentence, for the tests of our RoBERTa.

    roberta.py tiny tests/data/tiny-roberta        a small random model, with its expected.safetensors
    roberta.py base target/roberta-base.safetensors    the same arrays for FacebookAI/roberta-base
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoTokenizer, RobertaConfig, RobertaModel

SENTENCE = "burgers viscosity 0.001"
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "advection", "burgers", "navier", "stokes", "diffusion", "reaction"]
WORDS += ["speed", "viscosity", "0", ".", "001", "4", "1"]


def expected(model: RobertaModel, ids: list[int], file: Path) -> None:
    with torch.no_grad():
        tokens = torch.tensor([ids])
        arrays = {"words": model.embeddings.word_embeddings(tokens), "hidden": model.eval()(tokens).last_hidden_state}
    save_file(arrays, file, metadata={"sentence": SENTENCE})


def tiny(folder: Path) -> None:
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(WORDS),
        hidden_size=16,
        intermediate_size=24,
        num_attention_heads=2,
        num_hidden_layers=2,
        max_position_embeddings=24,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
    )
    model = RobertaModel(config, add_pooling_layer=False)
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    expected(model, tokenizer.encode(SENTENCE).ids, folder / "expected.safetensors")


def base(file: Path) -> None:
    name = "FacebookAI/roberta-base"
    expected(RobertaModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)(SENTENCE)["input_ids"], file)


if __name__ == "__main__":
    {"tiny": tiny, "base": base}[sys.argv[1]](Path(sys.argv[2]))
