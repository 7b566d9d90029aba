"""The same LoRA step in PyTorch with peft."""

import numpy as np
import peft.helpers
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from benchmarks import lora_job
from benchmarks.checkpoints import E5_BASE, E5_PROMPT, snapshot


def adapted_backbone() -> torch.nn.Module:
    model = AutoModel.from_pretrained(
        snapshot(E5_BASE),
        add_pooling_layer=False,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    # Autocast would round these frozen weights again at every step.
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.to(torch.bfloat16)
    config = peft.LoraConfig(
        r=lora_job.RANK,
        target_modules=["query", "key", "value", "dense"],
        layers_to_transform=list(range(model.config.num_hidden_layers))[-lora_job.TOP_LAYERS :],
    )
    return peft.get_peft_model(model, config).train()


def main() -> None:
    model, tokenizer = adapted_backbone(), AutoTokenizer.from_pretrained(snapshot(E5_BASE))
    *opening, end = tokenizer.encode(E5_PROMPT)
    even_cosine = torch.nn.Parameter(torch.tensor(0.8))
    weights = [even_cosine, *(weight for weight in model.parameters() if weight.requires_grad)]
    optimizer = torch.optim.Adam(weights, 3e-4, fused=True)
    texts, labels, answers = lora_job.batch(
        lambda strings: tokenizer(strings, add_special_tokens=False)["input_ids"]
    )
    targets = torch.from_numpy(answers)

    def embed(rows: np.ndarray) -> torch.Tensor:
        ids = torch.tensor([[*opening, *row, end] for row in rows.tolist()])
        with torch.autocast("cpu", torch.bfloat16), peft.helpers.disable_input_dtype_casting(model):
            states = model(input_ids=ids).last_hidden_state
        return functional.normalize(states.float().sum(dim=1))

    def step() -> float:
        logits = 50 * (embed(texts) @ embed(labels).T - even_cosine)
        loss = functional.binary_cross_entropy_with_logits(logits, targets)
        loss += functional.cross_entropy(logits, targets)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        return loss.item()

    lora_job.time_steps(step, sum(weight.numel() for weight in weights))


if __name__ == "__main__":
    main()
