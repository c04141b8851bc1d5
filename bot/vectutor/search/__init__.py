"""Document parsing, sentence encoders and passage ranking, independent of classes and queues."""

from vectutor.search.encoder_store import EncoderStore
from vectutor.search.encoders import Encoder
from vectutor.settings import Settings


def load_encoder(name: str | None = None) -> Encoder:
    """Load the installed sentence encoder `name`, or the default one."""
    return EncoderStore(Settings.from_environment().encoders_directory).open_encoder(name)
