"""The packaged content is well formed, and the handbook's figures are correct."""

import re
from collections import Counter

import bm25s
import numpy as np
import pytest
import Stemmer

from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import get_lean_scale
from vectutor_data import DATA_DIRECTORY, load_toml

ARTICLES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in (DATA_DIRECTORY / "handbook").glob("*.md")
}
BIAS = load_toml("words/bias")
CONCEPTS = load_toml("packs/concepts")["questions"]
SEARCH = load_toml("search_questions")


def article_contains(article, phrase, *figures):
    """Return whether `article` contains `phrase` formatted with `figures`, ignoring minus style."""
    return phrase.format(*figures) in ARTICLES[article].replace("−", "-")


def extract_stems(text):
    stemmer = Stemmer.Stemmer("english")
    [tokens] = bm25s.tokenize(
        text, stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False
    )
    return set(tokens)


def compute_cosine(glove, pair):
    first, second = glove.vectors(pair.split())
    return first @ second


def compute_gender_direction(glove):
    axis = BIAS["axes"]["gender"]
    return glove.vectors(axis["positive"]).mean(0) - glove.vectors(axis["negative"]).mean(0)


def test_articles_are_short_and_end_with_example_command():
    assert len(ARTICLES) >= 25
    for name, text in ARTICLES.items():
        assert text.startswith("# "), name
        assert 150 <= len(text.split()) <= 280, name
        assert text.splitlines()[-1].startswith("Try it: `/"), name


def test_concept_questions_have_key_and_article():
    assert len({question["text"] for question in CONCEPTS}) == len(CONCEPTS) >= 48
    for question in CONCEPTS:
        assert question["article"] in ARTICLES
        assert question["explanation"]
        match question:
            case {"kind": "choice", "options": options, "answer": answer}:
                assert len(set(options)) == 4
                assert answer in options
            case {"kind": "number", "answer": int() | float(), "tolerance": tolerance}:
                assert tolerance >= 0
            case {"kind": "truefalse", "answer": bool()} | {"kind": "word", "answer": [str(), *_]}:
                pass
            case _:
                pytest.fail(f"Malformed question: {question['text']}")


@pytest.mark.parametrize("select", [min, max])
def test_option_length_does_not_predict_answer(select):
    choices = [question for question in CONCEPTS if question["kind"] == "choice"]
    matches = [select(choice["options"], key=len) == choice["answer"] for choice in choices]
    assert 0.1 < np.mean(matches) < 0.4


def test_search_question_labels_match_keyword_overlap():
    label_counts = Counter(question["shares_keywords"] for question in SEARCH["questions"])
    assert label_counts == {True: 20, False: 20}
    for question in SEARCH["questions"]:
        article = ARTICLES[question["source"].removesuffix(".md")]
        shared = extract_stems(question["text"]) & extract_stems(article)
        assert bool(shared) == question["shares_keywords"], (question["text"], shared)
    sources = {question["source"] for question in SEARCH["answerable"]}
    assert sources <= {f"{name}.md" for name in ARTICLES}
    assert len(SEARCH["answerable"]) == len(set(SEARCH["unanswerable"])) == 60


def test_identity_and_ordinary_words_are_not_masked():
    word_lists = load_toml("words/masked")
    masked = set(word_lists["masked"])
    assert all(word == word.lower() for word in masked)
    assert masked.isdisjoint(word_lists["identity"])
    assert masked.isdisjoint(["sex", "breast", "vagina", "dick", "niger", "scunthorpe", "assess"])
    assert masked.isdisjoint(re.findall(r"\w+", " ".join(ARTICLES.values()).lower()))


def test_reserved_examples_come_from_the_handbook():
    vocabularies = [set(re.findall(r"\w+", text.lower())) for text in ARTICLES.values()]
    for group in load_toml("words/handbook_examples")["examples"]:
        assert any(vocabulary.issuperset(group) for vocabulary in vocabularies)


def test_five_word_example_arithmetic_is_correct():
    article = "five-word-example"
    definitions = re.findall(r"(\w+) = \(([\d., ]+)\)", ARTICLES[article])
    vectors = {word: np.array(numbers.split(","), dtype=float) for word, numbers in definitions}
    assert [np.linalg.norm(vector) for vector in vectors.values()] == pytest.approx([1] * 5)
    king, queen, man, woman, crown = vectors.values()
    assert article_contains(article, "0 × 0.6 = {:.2f}", king @ queen)
    phrase = "{:.2f} with crown, {:.2f} with man and {:g} with woman"
    assert article_contains(article, phrase, king @ crown, king @ man, king @ woman)
    target = king - man + woman
    norm = np.linalg.norm(target)
    assert article_contains(article, "= ({:g}, {:g}, {:g})", *target)
    for word in (queen, crown):
        product = word @ target
        assert article_contains(article, "{:g} / {:.3f} = {:.2f}", product, norm, product / norm)


def test_bias_words_are_distinct_and_known(glove):
    assert (len(set(BIAS["professions"])), len(set(BIAS["objects"]))) == (52, 26)
    axes = BIAS["axes"].values()
    anchors = [word for axis in axes for word in axis["positive"] + axis["negative"]]
    words = BIAS["professions"] + BIAS["objects"] + anchors
    assert len(set(words) & set(glove.words)) == len(words)


@pytest.mark.parametrize(
    ("article", "phrase", "pairs"),
    [
        ("word-embeddings", "{:.2f} with cat and {:.2f} with algebra", "dog cat, dog algebra"),
        ("distributional-hypothesis", "their cosine is {:.2f}", "coffee tea"),
        ("distributional-hypothesis", "their cosine is only {:.2f}", "coffee cup"),
        ("cosine-similarity", "cat and dog have a cosine of {:.2f}", "cat dog"),
        ("cosine-similarity", "piano have a cosine of {:.2f}", "dog piano"),
        ("antonyms", "{:.2f} with cold but {:.2f} with warm", "hot cold, hot warm"),
        ("antonyms", "{:.2f} with decrease but {:.2f}", "increase decrease, increase rise"),
        ("antonyms", "their cosine is {:.2f}", "good bad"),
        ("polysemy", "{:.2f} with money and {:.2f} with river", "bank money, bank river"),
        ("polysemy", "at {:.2f}, than to banana, at {:.2f}", "apple microsoft, apple banana"),
        ("excluding-inputs", "man and woman have a cosine of {:.2f}", "man woman"),
    ],
)
def test_handbook_cosines_match_glove(glove, article, phrase, pairs):
    cosines = [compute_cosine(glove, pair) for pair in pairs.split(",")]
    assert article_contains(article, phrase, *cosines)


def test_handbook_angles_and_distance_match_glove(glove):
    for pair in ("cat dog", "dog piano"):
        angle = np.degrees(np.arccos(compute_cosine(glove, pair)))
        assert article_contains("cosine-similarity", "about {:.0f}°", angle)
    distance = np.linalg.norm(glove.vector("cat") - glove.vector("dog"))
    assert article_contains("length-and-distance", "are {:.2f} apart", distance)


def test_handbook_neighbours_match_glove(glove):
    def list_neighbours(word):
        return [neighbour.word for neighbour in glove.similar(word)]

    assert article_contains("word-embeddings", "dog are {}, {} and {}", *list_neighbours("dog"))
    assert article_contains("polysemy", "bank are {}, {} and {}", *list_neighbours("bank"))
    assert article_contains("cosine-similarity", "{} is fourth in dog's", list_neighbours("dog")[3])
    assert article_contains(
        "cosine-similarity", "{} is second in puppy's", list_neighbours("puppy")[1]
    )
    assert {"covid", "tiktok"}.isdisjoint(glove.words)


@pytest.mark.parametrize(
    ("article", "question", "phrase"),
    [
        ("analogies", "king man woman", "gives {0.word} at {0.score:.2f}"),
        ("analogies", "king man woman", "{1.word} at {1.score:.2f} and {2.word} at {2.score:.2f}"),
        ("analogies", "paris france italy", "italy gives {0.word}"),
        ("analogies", "walked walk swim", "swim gives {0.word}"),
        ("excluding-inputs", "doctor man woman", "answers {0.word}, at {0.score:.2f}"),
        ("analogy-failures", "puppy dog cat", "gives {0.word}, and {2.word} is only third"),
        ("analogy-failures", "bigger big cold", "gives {0.word}, with {3.word} in fourth"),
        ("analogy-failures", "bark dog cat", "gives {0.word}, not meow"),
    ],
)
def test_handbook_analogies_match_glove(glove, article, question, phrase):
    assert article_contains(article, phrase, *glove.analogy(*question.split()))


def test_handbook_3cosmul_and_input_scores_match_glove(glove):
    best = glove.analogy("king", "man", "woman", method="mul")[0]
    assert article_contains("3cosmul", "{} wins king - man + woman with {:.2f}", *best)
    phrases = {"king": "king itself, with a cosine of {:.2f}", "doctor": "doctor scores {:.2f}"}
    for word, phrase in phrases.items():
        target = glove.vector(word) - glove.vector("man") + glove.vector("woman")
        score = glove.vector(word) @ target / np.linalg.norm(target)
        assert article_contains("excluding-inputs", phrase, score)


def test_handbook_leans_match_glove(glove):
    direction = compute_gender_direction(glove)
    leans = glove.vectors(["receptionist", "nurse", "engineer", "boss"]) @ direction
    phrase = "receptionist leans {:+.2f}, nurse {:+.2f}, engineer {:+.2f} and boss {:+.2f}"
    assert article_contains("measuring-bias", phrase, *leans)
    leans = glove.vectors(["table", "tree", "basket"]) @ direction
    scale = get_lean_scale(glove, Axis.named("gender"))
    assert article_contains("measuring-bias", "from {:+.2f} to {:+.2f}", *scale.unclear_range)
    assert article_contains(
        "measuring-bias", "{:+.2f} and tree {:+.2f}, but basket leans {:+.2f}", *leans
    )


@pytest.mark.parametrize(
    ("word", "female", "male", "phrase"),
    [
        ("nurse", "she", "he", "{:+.2f} when measured with she and he"),
        ("nurse", "girl", "boy", "{:+.2f} with girl and boy"),
        ("teacher", "she", "he", "{:+.2f} with she and he, and"),
        ("teacher", "sister", "brother", "{:+.2f} with sister and brother"),
    ],
)
def test_handbook_single_pair_leans_match_glove(glove, word, female, male, phrase):
    lean = glove.vector(word) @ (glove.vector(female) - glove.vector(male))
    assert article_contains("bias-word-sets", phrase, lean)


def test_handbook_residual_bias_matches_glove(glove):
    def normalize_vectors(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def count_correct_predictions(vectors):
        """Classify each row by the nearest centroid of the other rows."""
        correct_count = 0
        for index, vector in enumerate(vectors):
            others = np.delete(vectors, index, 0)
            labels = np.delete(is_female, index)
            centroids = normalize_vectors(
                np.array([others[~labels].mean(0), others[labels].mean(0)])
            )
            correct_count += np.argmax(centroids @ vector) == is_female[index]
        return correct_count

    direction = normalize_vectors(compute_gender_direction(glove))
    before = glove.vectors(BIAS["professions"])
    leans = before @ direction
    is_female = leans > np.median(leans)
    after = normalize_vectors(before - np.outer(leans, direction))
    phrase = "{} before debiasing and {} after"
    counts = [count_correct_predictions(vectors) for vectors in (before, after)]
    assert article_contains("debiasing", phrase, *counts)


def test_handbook_mean_cosine_and_hubs_match_glove(glove):
    words = glove.words[:10_000]
    matrix = glove.vectors(words)
    mean = matrix.mean(0)
    assert article_contains("cosine-similarity", "most frequent words is {:.2f}", mean @ mean)
    occurrences = Counter()
    for block in np.split(np.arange(len(words)), 20):
        scores = matrix[block] @ matrix.T
        scores[np.arange(len(block)), block] = -1
        occurrences.update(np.argpartition(-scores, 10)[:, :10].ravel().tolist())
    [(hub_index, count)] = occurrences.most_common(1)
    phrase = "{} is in {} top-ten lists, while {} words are in none"
    assert article_contains("hubs", phrase, words[hub_index], count, len(words) - len(occurrences))


def test_handbook_explained_variance_matches_glove(glove):
    points = glove.vectors(["king", "queen", "man", "woman", "dog", "cat", "paris", "france"])
    variances = np.linalg.svd(points - points.mean(0), compute_uv=False) ** 2
    explained_share = variances[:2].sum() / variances.sum()
    assert article_contains("pca", "two components keep {:.0%}", explained_share)
