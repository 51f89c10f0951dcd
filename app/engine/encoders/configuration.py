"""What a BERT model's weights do not tell of its network."""

from typing import Literal

from msgspec import Struct


class Configuration(Struct, frozen=True, kw_only=True):
    """The fields of a published `config.json` that matter here. Other kinds of network are refused."""

    num_hidden_layers: int
    num_attention_heads: int
    hidden_size: int
    layer_norm_eps: float
    model_type: Literal["bert"] = "bert"
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads
