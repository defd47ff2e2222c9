"""The settings of a model and of its training. Each is a key for `--set`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from timt_data.config import Real, Section, Share, Whole, repeated

Weight = Annotated[Real, Field(ge=0)]
Count = Annotated[Whole, Field(ge=0)]
Size = Annotated[Whole, Field(ge=1, le=16_384)]
Layers = Annotated[Whole, Field(ge=0, le=48)]

MAX_WIDTH = 4096


class Image(Section):
    backbone: Literal["none", "resnet", "vgg", "small"]
    """Of a model that reads lines. With `none` it reads pages, or text alone."""
    channels: Annotated[Whole, Field(ge=16, le=2048)]
    """Of the backbone's last layer. The other layers keep their proportions."""
    rectifier: Literal["none", "tps", "band"]
    height: Annotated[Whole, Field(ge=16, le=128, multiple_of=8)]
    width: Annotated[Whole, Field(ge=0, le=MAX_WIDTH, multiple_of=32)]
    """0 gives `character_width` to each character of all but the longest hundredth of lines."""
    character_width: tuple[Weight, Weight]
    """In pixels: for most scripts, and for Chinese, Japanese and Korean."""
    color: bool

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.backbone in ("resnet", "vgg") and self.height < 32:
            raise ValueError(f"the backbone {self.backbone} needs an image.height of 32 or more")
        return self


class Page(Section):
    """The encoder of a model that reads whole pages."""

    weights: str
    """A pretrained Swin or ViT, as hf:OWNER/NAME or a folder. Its own sizes then hold."""
    em: Weight
    """Pages are scaled until their text has so many pixels to the em. 0 keeps their size."""
    color: bool
    patch: Annotated[Whole, Field(ge=2, le=32)]
    width: Annotated[Whole, Field(ge=32, le=512, multiple_of=32)]
    """Of Swin's first stage. It doubles with each."""
    depths: Annotated[tuple[Layers, ...], repeated(1), Field(min_length=1, max_length=4)]
    window: Annotated[Whole, Field(ge=2, le=16)]
    context: Layers
    """Convolutional blocks after Swin."""
    trim: bool
    """Whether the blank foot of a page is cut off, and its blank cells are left out."""
    grouped: bool
    """Whether cells are grouped by the pieces that the reading head finds, and labelled so."""
    pictured: Annotated[Share, Field(gt=0)]
    """The share of a batch that is shown as pages. The rest is given as text."""
    invented: Annotated[Weight, Field(le=4)]
    """Pages of random words, to learn reading from, as a share of a batch."""


class Stack(Section):
    layers: Layers
    width: Size
    heads: Size
    feed_forward: Size

    @model_validator(mode="after")
    def _divides(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"a width of {self.width} is no even multiple of {self.heads} heads")
        return self


class Encoder(Stack):
    kind: Literal["transformer", "bilstm", "none"]
    shared: bool
    """Whether text goes through the images' encoder, or has one of its own."""


class Decoder(Stack):
    kind: Literal["transformer", "lstm", "ctc", "bart"]
    output: Literal["translation", "transcript", "both"]
    """`both` is `<src>…</src><tgt>…</tgt>`."""
    weights: str = ""
    """A pretrained BART, mBART or TrOCR, as for `page.weights`. Its vocabulary comes with it."""


class Reader(Section):
    """The CTC head that reads the source from the backbone's frames."""

    layers: Layers
    width: Size


class Losses(Section):
    """The first three weights are those of METIMT's equation 13, and the next three of 10."""

    image: Weight
    text: Weight
    contrastive: Weight
    image_image: Weight
    text_text: Weight
    text_image: Weight
    temperature: Annotated[Real, Field(gt=0)]
    positives: Annotated[Share, Field(gt=0)]
    """The share of a batch that gets a second view and a paraphrase."""
    reading: Weight
    pieces: Weight
    fiducials: Weight
    label_smoothing: Share

    @property
    def contrasts(self) -> dict[str, float]:
        """The full weight of each contrastive term that is on."""
        terms = {name: getattr(self, name) for name in ("image_image", "text_text", "text_image")}
        return {name: self.contrastive * w for name, w in terms.items() if self.contrastive * w}


class Data(Section):
    pieces: Annotated[Whole, Field(ge=0, le=250_000)]
    """The size of the joint BPE vocabulary. 0 is characters."""
    images: Literal["auto", "fresh", "stored"]
    paraphrases: Literal["round_trip", "word_dropout"]
    reverse: bool
    validation: Annotated[Whole, Field(ge=1)]
    fonts: Annotated[tuple[str, ...], repeated(1)]
    backgrounds: Annotated[tuple[str, ...], repeated(1)]


class Training(Section):
    minutes: Weight
    steps: Count
    batch: Size
    optimizer: Literal["adam", "muon"]
    rate: Annotated[Real, Field(gt=0)]
    warmup: Count
    inverse_sqrt: bool
    cooldown: Share
    weight_decay: Weight
    dropout: Annotated[Real, Field(ge=0, lt=1)]
    dropout_epochs: Count
    """Dropout grows from 0 over so many epochs, since a model overfits only what it has seen."""
    apart: Annotated[Share, Field(lt=1)]
    """The first share of the budget, in which reading and text translation are learnt apart."""
    checkpoints: Size
    averaged: Size
    precision: Literal["auto", "float32", "bfloat16"]
    workers: Annotated[Whole, Field(ge=-1, le=256)]
    """Processes that make batches. -1 chooses."""

    @model_validator(mode="after")
    def _has_budget(self) -> Self:
        if bool(self.minutes) == bool(self.steps):
            raise ValueError("Give train.minutes or train.steps, one of them")
        return self


class Search(Section):
    beam: Annotated[Whole, Field(ge=1, le=64)]
    length_penalty: Weight
    early_stopping: bool = False
    """Whether a search ends as soon as `beam` hypotheses have."""


class Tokeniser(Stack):
    """ViT-VQGAN. Its encoder and its decoder each have the stack's sizes."""

    size: Annotated[Whole, Field(ge=32, le=1024)]
    """Pages are scaled until their longer side has so many pixels."""
    patch: Annotated[Whole, Field(ge=4, le=32)]
    codes: Annotated[Whole, Field(ge=2, le=65_536)]
    code_width: Annotated[Whole, Field(ge=2, le=256)]
    trim: bool
    """Whether blank patches all get the first code, and pass the networks by."""
    neighbours: bool
    """Whether the decoder's input for a patch has the eight codes around it."""
    commitment: Weight
    perceptual: Weight
    perceptual_weights: str
    """A pretrained ResNet, whose features the perceptual loss compares."""
    adversarial: Weight
    train: Training


class Generator(Section):
    units: Literal["characters", "words"]
    encoder: Stack
    decoder: Stack
    pointer: Weight
    """The weight of a loss that tracks which unit the next patch shows. 0 does without."""
    train: Training


class Config(Section):
    image: Image
    encoder: Encoder
    decoder: Decoder
    reader: Reader
    loss: Losses
    data: Data
    train: Training
    search: Search
    page: Page | None = None
    tokeniser: Tokeniser | None = None
    generator: Generator | None = None
    """These two are stages of their own, and are stored with their own weights."""

    @property
    def sees_lines(self) -> bool:
        return self.image.backbone != "none"

    @property
    def sees(self) -> bool:
        return self.sees_lines or self.page is not None

    @property
    def has_reader(self) -> bool:
        return self.sees and bool(self.loss.reading or self.train.apart)

    @property
    def has_text_path(self) -> bool:
        contrasted = self.loss.contrasts.keys() & {"text_text", "text_image"}
        return bool(self.loss.text or contrasted or not self.encoder.shared)

    @property
    def embeds_sources(self) -> bool:
        return self.has_text_path or bool(self.loss.pieces or (self.page and self.page.grouped))

    @property
    def translates(self) -> bool:
        return self.decoder.output != "transcript"

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        loss, ctc = self.loss, self.decoder.kind == "ctc"
        on_images = (
            loss.contrasts.keys() - {"text_text"} or loss.image or loss.reading or loss.pieces
        )
        faults: dict[str, object] = {
            "A model of text alone has loss.text, and no loss on images": (
                not self.sees and (on_images or loss.fiducials or not loss.text)
            ),
            "data.reverse is for models of text alone": self.sees and self.data.reverse,
            "A CTC model transcribes, and learns by loss.reading alone": ctc
            and (self.translates or loss.image or self.embeds_sources or loss.contrasts),
            "The model would not learn from images: its main loss has weight 0": (
                self.sees and not (loss.reading if ctc else loss.image)
            ),
            "The rectifier `band` learns from loss.fiducials, which is 0": (
                self.sees and self.image.rectifier == "band" and not loss.fiducials
            ),
        }
        if page := self.page:
            faults |= {
                "A model of pages has the decoder `bart`": self.decoder.kind != "bart",
                "page.grouped needs loss.reading": page.grouped and not loss.reading,
                "page.pictured under 1 needs loss.text": page.pictured < 1 and not loss.text,
            }
        else:
            own = {self.decoder.kind, self.decoder.output, self.encoder.kind}
            message = "`bart`, `both`, `none` and decoder.weights are for models of pages"
            faults[message] = own & {"bart", "both", "none"} or self.decoder.weights
        if found := [message for message, fault in faults.items() if fault]:
            raise ValueError(". ".join(found))
        return self
