"""Loads a dataset from the Hub. Files are fetched one by one, and only until `max_documents` is met."""

import re
import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from lmexplore.corpus.formats.data_file import DataFile, data_file
from lmexplore.corpus.formats.record_file import kind
from lmexplore.corpus.loading.hub_client import Snapshot, fetch_snapshot, read_snapshot, saved_path
from lmexplore.corpus.loading.hub_files import choose_files
from lmexplore.corpus.loading.listing import Listing
from lmexplore.corpus.loading.options import HUB, Options
from lmexplore.corpus.loading.paths import SourceMaker, check_keywords, choose_text_or_records
from lmexplore.corpus.origin import Origin
from lmexplore.corpus.sources import Source, ends_document, limit_documents
from lmexplore.support import units
from lmexplore.support.downloads import cache_folder, mirrored
from lmexplore.support.errors import Error, level_of_caller, quote
from lmexplore.support.hub.failures import Unreachable
from lmexplore.support.hub.repo import Repo, Token
from lmexplore.support.progress import Report, silent

UNASKED_BYTES = 1_000_000_000  # the most that is downloaded with no max_documents
LISTING = "lmexplore.json"  # the saved Snapshot, which lies beside the files in a mirror
_ADDRESS = re.compile(r"hf://datasets/([^/@]+/[^/@]+)(?:@(refs/convert/parquet|refs/pr/\d+|[^/]+))?(?:/(.*))?")


def parse_address(address: str, options: Options) -> tuple[str, Options]:
    """Split hf://datasets/owner/name[@revision][/path] into the dataset's name and options that hold the rest."""
    if not (found := _ADDRESS.fullmatch(address)):
        raise Error(f"{quote(address)} is not the address of a dataset. Write it as hf://datasets/owner/name.")
    repo, revision, path = found.groups()
    if (revision and options.revision) or (path and options.files):
        keyword = "revision" if revision and options.revision else "files"
        raise Error(f"{quote(address)} already says what {keyword}= would. Give one of them.")
    files = (f"./{path}",) if path else options.files
    return repo, replace(options, revision=unquote(revision) if revision else options.revision, files=files)


@dataclass
class HubLoad:
    """The state of one load. Nothing keeps it once the corpus is made, so the token is not kept either."""

    repo: str
    options: Options
    name: str | None = None  # its name in the catalogue, which is also its folder in a mirror
    token: Token = field(default=None, repr=False)
    report: Report = silent
    announce: Callable[[str, str | None], object] | None = None  # is told the size and licence before a download
    offline: bool = False  # raise Unreachable rather than use the network
    use_mirror_limit: bool = True  # max_documents defaults to the one that the mirror was fetched with
    paths: dict[str, Path] = field(default_factory=dict)  # where the files that were needed are, once `origin` has run

    def origin(self) -> Origin:
        """Download the files that are needed, and make a source of each."""
        self._hub = Repo(self.repo, "dataset", self.name, self.token, cache_folder() / "hub")
        self.snapshot = self._find_snapshot()
        if self.options.limit is None and self.use_mirror_limit:
            self.options = replace(self.options, limit=self.snapshot.max_documents)
        options = self.options
        self.choice = choice = choose_files(self.snapshot, options.subset, options.files, options.revision)
        self._missing = {file: self.snapshot.sizes[file] for file, _ in choice.files if not self._local_path(file)}
        check_keywords([file for file, _ in choice.files], options, f"the files of {self.repo}", HUB)
        if options.limit is None and self._size(self._missing) > UNASKED_BYTES and not self.offline:
            raise Error(
                f"All of {self.name or self.repo} is a download of {units.size(self._size(self._missing))}, and over "
                f"{units.size(UNASKED_BYTES)} is never fetched unasked. {self._way_to_fetch_less()}"
            )
        if choice.warning:
            warnings.warn(choice.warning, stacklevel=level_of_caller())
        maker, sources, skipped = SourceMaker(options), [], choice.skipped.copy()
        documents_in_split = Counter[str | None]()
        last_of_split = {split: file for file, split in choice.files}
        for file, split in choice.files:
            if documents_in_split[split] == options.limit:
                continue
            for each in self._unzip(data_file(self._fetch(file), file), skipped):
                if file in choice.doubtful and not self._has_text(maker, each):
                    skipped["other-format file"] += 1
                    continue
                source = maker.source(each, split=split)
                sources.append(source)
                if options.limit and file != last_of_split[split]:  # the count decides whether to fetch the next file
                    wanted = options.limit - documents_in_split[split]
                    documents_in_split[split] += self._count_documents(source, wanted)
        return Origin(sources, skipped, options.limit)

    def _find_snapshot(self) -> Snapshot:
        """The dataset's listing, from the mirror, the cache or the Hub."""
        if self.name and not self.options.revision:  # a name stays at the commit that it first loaded
            path = mirrored(self.name, LISTING) or saved_path(self.repo, None)
            if path.is_file():
                return read_snapshot(path)
        if self.offline:
            raise Unreachable(f"{self.repo} is not in the cache.")
        return fetch_snapshot(self._hub, self.options.revision, self.report)

    def _local_path(self, file: str) -> Path | None:
        if self.name and not self.options.revision and (path := mirrored(self.name, file)):
            if path.stat().st_size != self.snapshot.sizes[file]:
                raise Error(f"{path} in the mirror folder is not the published size. Fetch {self.name} again.")
            return path
        return self._hub.cached(file, self.snapshot.commit)

    def _fetch(self, file: str) -> Path:
        if not (path := self._local_path(file)):
            if self.offline:
                raise Unreachable(f"{file} is not in the cache.")
            if self.announce:
                self.announce(self._size_in_words(file), self.snapshot.licence)
                self.announce = None
            if not (path := self._hub.download(file, self.snapshot.commit, self.report)):
                raise Error(f"The Hub lists {file} in {self.repo}, but does not have it. Give another revision=.")
        self.paths[file] = path
        return path

    def _size(self, files: Iterable[str]) -> int:
        """How many bytes of these files are still to be downloaded."""
        return sum(self._missing.get(file, 0) for file in set(files))

    def _first_files(self, n: int) -> list[str]:
        """The first `n` files of each split. An empty file holds no document, so it does not count."""
        seen, files = Counter[str | None](), []
        for file, split in self.choice.files:
            seen[split] += bool(self.snapshot.sizes[file])
            if self.snapshot.sizes[file] and seen[split] <= n:
                files.append(file)
        return files

    def _file_is_document(self) -> bool:
        is_whole = self.options.documents == "file" and not self.options.split_at
        return is_whole and all(kind(file) == "text" for file, _ in self.choice.files)

    def _size_in_words(self, first: str) -> str:
        limit, total = self.options.limit, self._size(self._missing)
        if limit and self._file_is_document():
            return units.size(self._size(self._first_files(limit)))
        if limit and total > self._size([first]):
            return f"{units.size(self._size([first]))} for the first file, of {units.size(total)} in all"
        return units.size(total)

    def _way_to_fetch_less(self) -> str:
        """Advice whose download is known beforehand. How many records a file holds is not, until it has arrived."""
        for_all = "max_documents= with a number above its length fetches it all."
        if self._file_is_document():
            counts = range(1, len(self.choice.files))
            if n := bisect_right(counts, UNASKED_BYTES, key=lambda n: self._size(self._first_files(n))):
                size = units.size(self._size(self._first_files(n)))
                return f"Each file is one document, so max_documents={n} fetches {size}. {for_all}"
        firsts = self._first_files(1)
        if not self.name:  # a name takes no files=
            one_that_fits = [file for file, size in self._missing.items() if 0 < size <= UNASKED_BYTES][:1]
            if files := firsts if self._size(firsts) <= UNASKED_BYTES else one_that_fits:
                in_address = self.options.files and "files" not in self.options.given
                patterns = [file if "/" in file else f"./{file}" for file in files]  # or it would match at any depth
                return (
                    f"{'Take the path off the address, and give' if in_address else 'Give'} files={patterns} to fetch "
                    f"{units.size(self._size(files))}. {for_all}"
                )
        return (
            f"Files are fetched whole: max_documents=1 fetches {units.size(self._size(firsts))}, and a larger number "
            "fetches further files until it has that many documents. A number above its length fetches it all."
        )

    def _has_text(self, maker: SourceMaker, file: DataFile) -> bool:
        try:
            return bool(self._count_documents(maker.source(file), 1))
        except Error:
            return False

    def _unzip(self, file: DataFile, skipped: Counter[str]) -> list[DataFile]:
        """The files inside a zip archive. Any other file stands for itself."""
        if kind(file.label) != "zip":
            return [file]
        options = replace(self.options, files=())
        listing = Listing(options, self.report)
        listing.add_archive(file, f"{file.label}/")
        inside = list(choose_text_or_records(listing.files(file.label), options, file.label, listing.skipped))
        check_keywords([each.label for each in inside], options, f"the files of {file.label}", HUB)
        skipped.update(listing.skipped)
        return inside

    def _count_documents(self, source: Source, most: int) -> int:
        documents = 0
        for number, item in enumerate(limit_documents(source.read(), most)):
            ends = ends_document(item)
            documents += ends
            if number % 512 == 0 or not ends:
                self.report("counting documents", documents, most)
        return documents
