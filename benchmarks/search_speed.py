"""The indexing and query latency of /search, on random handbook words."""

import io
import random
import time
from contextlib import closing
from datetime import UTC, datetime
from statistics import median, quantiles

import matplotlib
import numpy as np
from benchmarks.context import Context
from benchmarks.timing import measure_calls
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

import vectutor_data
from vectutor.core.app import App
from vectutor.core.class_settings import ClassSettings
from vectutor.core.index_cache import SearchIndexCache
from vectutor.features.catalog import REGISTRY
from vectutor.features.notes.indexer import NoteIndexer
from vectutor.features.notes.models import Note
from vectutor.search.chunking import split_into_passages
from vectutor.search.documents import read_document
from vectutor.search.embeddings import get_embedding_cache_key
from vectutor.search.encoders import Encoder
from vectutor.search.handbook import load_passages
from vectutor.search.passages import Section
from vectutor.search.ranking import SearchScores
from vectutor.vectors.arrays import normalize_nonzero_rows

WORDS_PER_PASSAGE = 170
PASSAGES_PER_NOTE = 100
HANDBOOK_WORDS = " ".join(passage.text for passage in load_passages()).split()


def print_search_speed(context: Context) -> None:
    rng = random.Random(0)
    with closing(App(context.settings, REGISTRY)) as app:
        encoder = app.encoders.open_encoder(context.encoder.name)
        indexer = NoteIndexer(app)
        page_count = context.select_size(300, smoke=2)
        pdf = _generate_pdf(page_count, rng)
        seconds = _measure_pdf_indexing(indexer, ClassSettings(0, encoder=encoder.name), pdf)
        print(f"{page_count} pages of 500 words, until searchable: {seconds:.1f} s")
        for passage_count in context.select_size([5_000, 50_000], smoke=[PASSAGES_PER_NOTE]):
            settings = ClassSettings(server_id=passage_count, encoder=encoder.name)
            for note_index in range(passage_count // PASSAGES_PER_NOTE):
                _save_random_note(indexer, settings, encoder, note_index, rng)
            indexer.refresh_index(settings)
            app.search_indexes = SearchIndexCache()  # so that the first search opens the file
            _print_query_latency(app, settings, passage_count)


def _measure_pdf_indexing(indexer: NoteIndexer, settings: ClassSettings, pdf: bytes) -> float:
    start = time.perf_counter()
    indexer.add_note(
        settings, Note("book.pdf", read_document("book.pdf", pdf).passages), datetime.now(UTC)
    )
    indexer.get_index(settings)
    return time.perf_counter() - start


def _save_random_note(
    indexer: NoteIndexer,
    settings: ClassSettings,
    encoder: Encoder,
    note_index: int,
    rng: random.Random,
) -> None:
    """Save a note with random vectors, which take as long to scan as real ones."""
    sections = [
        Section("page", " ".join(rng.choices(HANDBOOK_WORDS, k=WORDS_PER_PASSAGE)))
        for _ in range(PASSAGES_PER_NOTE)
    ]
    note = Note(str(note_index), split_into_passages(str(note_index), sections))
    window_count = sum(len(passage.compute_window_spans()) for passage in note.passages)
    shape = (window_count, encoder.metadata.dimensions)
    matrix = np.random.default_rng(note_index).standard_normal(shape, np.float32)
    vectors = {get_embedding_cache_key(encoder): normalize_nonzero_rows(matrix)}
    indexer.get_note_repository(settings).save_note(note, datetime.now(UTC), vectors)


def _print_query_latency(app: App, settings: ClassSettings, passage_count: int) -> None:
    indexer = NoteIndexer(app)
    reranker = app.encoders.find_reranker()

    def run_search(question: dict) -> None:
        index, _ = indexer.get_index(settings)
        SearchScores(index, question["text"], reranker).rank_passages("hybrid", 3)

    question_sets = vectutor_data.load_toml("search_questions")
    questions = question_sets["questions"] + question_sets["answerable"]
    load_seconds, *durations = measure_calls(run_search, questions)  # the first loads the index
    print(
        f"{passage_count:,} passages: first search {1000 * load_seconds:.0f} ms; a query takes "
        f"{1000 * median(durations):.1f} ms "
        f"(95th percentile {1000 * quantiles(durations, n=20)[-1]:.1f})"
    )


def _generate_pdf(page_count: int, rng: random.Random) -> bytes:
    words = [word for word in HANDBOOK_WORDS if word.isascii()]
    style = {"pdf.use14corefonts": True, "text.parse_math": False, "font.weight": "medium"}
    buffer = io.BytesIO()
    with matplotlib.rc_context(style), PdfPages(buffer) as document:
        for _ in range(page_count):
            lines = [" ".join(rng.choices(words, k=10)) for _ in range(50)]
            page = Figure(figsize=(8.3, 11.7))
            page.text(0.05, 0.1, "\n".join(lines))
            document.savefig(page)
    return buffer.getvalue()
