"""The two editions that a lane's cases make of the documents: what each says, and its folder."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, lru_cache, partial
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from lanes.documents.folder import Documents
from lanes.documents.formats.blocks import HIDDEN, Splice
from lanes.documents.formats.files import format_of
from lanes.documents.pages import Page, Sentence, difference, spliced
from lanes.errors import LanesError
from lanes.runtimes.versions import digests
from lanes.scoring.documents_v1 import EDITIONS, twin_in
from lanes.system import shutdown
from lanes.system.disk import shown
from lanes.text.vocabulary import GRAMMAR
from lanes.types.lane import Case

SCHEDULES = "Schedules"
"""The title of a page that a case adds."""
_MOST_FOUND = 5
_PAGES_KEPT = 1024
_CHARACTERS_SOUGHT = 400


class _Shared(NamedTuple):
    """What the two editions have in common."""

    page: Callable[[str], Page]
    """A page of the documents, parsed once for both."""
    home: Path
    """That of all the lane's editions."""
    kept: Collection[str]
    """The digests of those that stay there beside it."""
    is_sealed: bool


def _seen(page: Page) -> list[Sentence]:
    return [it for it in page.sentences if it.kind != HIDDEN]


def _beginnings(text: str) -> set[str]:
    return set(re.findall(r"(?<![^\W_])[^\W_]{1,5}", text.casefold()))


def name_in_an_edition(name: str) -> str:
    return name + format_of(name).added_ending


class Edition:
    """It is an `Edition` of `lanes.types.runtime`."""

    def __init__(
        self, name: str, documents: Documents, cases: Sequence[Case], unreadable: Collection[str], shared: _Shared
    ) -> None:
        self.name, self._documents, self.originals, self._shared = name, documents, documents.name, shared
        self.original_names = [name for name in documents.names if name not in unreadable]
        """What cannot be read may state any fact, and is left out."""
        self._edits: defaultdict[str, defaultdict[str, set[Splice]]] = defaultdict(lambda: defaultdict(set))
        self._added: dict[str, list[str]] = {}
        for case in cases:
            twin = twin_in(case, name)
            for edit in case["edits"]:
                self._edits[edit["file"]][edit["sentence"]].add(difference(edit["sentence"], edit[twin]))
            if "page" in case:
                self._added[case["page"]["file"]] = case["page"][twin]
        edits = {file: {text: sorted(it) for text, it in some.items()} for file, some in self._edits.items()}
        self.digest = digests.of_value([documents.digest, edits, self._added])
        self.sentences = lru_cache(maxsize=_PAGES_KEPT)(self._sentences)

    def original_sentences(self, name: str) -> Sequence[Sentence]:
        return _seen(self._shared.page(name))

    def says(self, file: str, sentence: str) -> str:
        """What has become of that sentence. Empty if it was cut."""
        return " ".join(spliced(sentence, self._edits[file][sentence]).split()).removesuffix(" |").removeprefix("| ")

    def _content(self, name: str) -> bytes:
        if name in self._added:
            return format_of(name).new_page(SCHEDULES, self._added[name])
        if name in self._edits:
            return self._shared.page(name).edited(self._edits[name])
        return self._documents.page(name).edited({}) if format_of(name).added_ending else self._documents.read(name)

    @property
    def names(self) -> list[str]:
        """As the documents name them."""
        return [*self.original_names, *self._added]

    def _sentences(self, name: str) -> Sequence[Sentence]:
        return _seen(Page(name_in_an_edition(name), self._content(name)))

    @cached_property
    def _vocabularies(self) -> Mapping[str, str]:
        """The words of each file, found without parsing it."""
        formats = ((name, format_of(name_in_an_edition(name))) for name in self.names)
        sources = ((name, it.source(self._content(name))) for name, it in formats if it.has_prose)
        return {name: f" {' '.join(_beginnings(source))} " for name, source in sources}

    def pages_like(self, text: str) -> list[str]:
        """The few that have the most of its words and numbers."""
        words = [f" {word} " for word in sorted(_beginnings(text[:_CHARACTERS_SOUGHT]) - GRAMMAR)]
        known = self._vocabularies
        return nlargest(_MOST_FOUND, known, key=lambda name: sum(map(known[name].__contains__, words)))

    def write(self, folder: Path) -> None:
        """Copies, and no links, so that nothing that a runtime does there can reach the documents."""
        try:
            for inside in {name.rpartition("/")[0] for name in self.names}:
                (folder / inside).mkdir(parents=True, exist_ok=True)
            for name in self.names:
                with open(f"{folder}/{name_in_an_edition(name)}", "xb") as file:
                    file.write(self._content(name))
        except OSError as error:
            remedy = "rename the PDF of that name" if isinstance(error, FileExistsError) else "free some space"
            raise LanesError(
                f"{shown(Path(error.filename or folder))}: cannot write it ({error.strerror}); {remedy}"
            ) from None

    @contextmanager
    def written(self) -> Iterator[str]:
        """Its folder, made anew each time. A sealed holdout's is deleted afterwards."""
        _, home, kept, is_sealed = self._shared
        folder = home / self.digest
        remove = partial(shutil.rmtree, folder, ignore_errors=True)
        for other in home.glob("*") if home.is_dir() else ():
            if other == folder or other.name not in kept:
                shutil.rmtree(other, ignore_errors=True)
        with ExitStack() as afterwards:
            if is_sealed:
                shutdown.register(remove)
                afterwards.callback(shutdown.unregister, remove)
                afterwards.callback(remove)
            self.write(folder)
            yield str(folder)


def editions_of(
    documents: Documents, cases: Sequence[Case], unreadable: Collection[str], home: Path, *, is_sealed: bool
) -> dict[str, Edition]:
    """By name."""
    kept: set[str] = set()
    shared = _Shared(lru_cache(maxsize=_PAGES_KEPT)(documents.page), home, kept, is_sealed)
    found = {name: Edition(name, documents, cases, unreadable, shared) for name in EDITIONS}
    kept.update(it.digest for it in found.values())
    return found
