"""What the networks of lines, of pages and of text have in common."""

from torch import Tensor, nn

from timt_baselines import config as settings
from timt_baselines.networks.recurrent import BiLstm
from timt_baselines.networks.sequences import Decoder, Memory
from timt_baselines.networks.transformer import TransformerEncoder
from timt_baselines.vocabulary import PAD


def _encoder(encoder: settings.Encoder, dropout: float) -> nn.Module:
    if encoder.kind == "none":
        return nn.Identity()
    if encoder.kind == "bilstm" and encoder.layers:
        return BiLstm(encoder.width, encoder.width, encoder.layers, dropout)
    return TransformerEncoder(encoder, dropout)


class Embedding(nn.Embedding):
    """Its rows are of about unit length, which suits the output layer that shares them."""

    def __init__(self, tokens: int, width: int, scale: float | None = None) -> None:
        super().__init__(tokens, width)
        nn.init.normal_(self.weight, std=width**-0.5)
        self.scale: float = scale or width**0.5

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.scale


class Translator(nn.Module):
    decoder: Decoder

    def add_encoder(
        self, config: settings.Config, tokens: int, memory_width: int, decoder_width: int
    ) -> None:
        """With the embeddings."""
        encoder = config.encoder.model_copy(update={"width": memory_width})
        dropout = config.train.dropout
        self.encoder = _encoder(encoder, dropout)
        self.text_encoder = None if encoder.shared else _encoder(encoder, dropout)
        own_table = config.embeds_sources and memory_width != decoder_width
        self.source_embedding = Embedding(tokens, memory_width) if own_table else None
        self.embedding = Embedding(tokens, decoder_width)

    @property
    def sources(self) -> Embedding:
        return self.source_embedding or self.embedding

    def encode_text(self, tokens: Tensor) -> Memory:
        """METIMT's equation 3."""
        inputs = Memory(self.sources(tokens), tokens != PAD)
        memory: Memory = (self.text_encoder or self.encoder)(inputs)
        return memory

    def logits(self, states: Tensor) -> Tensor:
        return states @ self.embedding.weight.T
