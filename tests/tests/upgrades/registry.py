"""A registry on loopback for pip, npm and Cargo. It prints its port, and serves `releases.txt`.

A line of that file is a name, a version, and any of these words:

    NAME^VERSION  it needs that package, from that version to the next major one
    NAME=VERSION  it needs that very version, and fails in its own way with any other
    bad           it fails when it is used
    yanked        it is withdrawn
    broken        its archive is none
    fresh         it was published yesterday

Any other release 1.M.P is published on day 10 M + P of 2024, and 2.0.0 a hundred days after 1.0.0.
While there is a file `gone`, every request is refused.
"""

import base64
import gzip
import hashlib
import io
import json
import re
import tarfile
import zipfile
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Release:
    def __init__(self, line):
        self.name, self.version, *self.words = line.split()
        self.needs = re.findall(r"(\w+)([=^])([\d.]+)", line)
        major, minor, patch = map(int, self.version.split("."))
        days = timedelta(100 * (major - 1) + 10 * minor + patch)
        time = datetime(2024, 1, 1, 12, tzinfo=UTC) + days
        time = datetime.now(UTC) - timedelta(1) if "fresh" in self.words else time
        self.time = time.strftime("%Y-%m-%dT%H:%M:%SZ")
        self.is_yanked = "yanked" in self.words

    def code(self, uses, compares, fails):
        lines = [uses.format(name) for name, _, _ in self.needs]
        lines += [compares.format(name, it) for name, how, it in self.needs if how == "="]
        return "\n".join(lines + [fails.format(self.name)] * ("bad" in self.words)) + "\n"

    def metadata(self):
        ranges = {"=": "=={}", "^": ">={},<{}"}
        lines = ["Metadata-Version: 2.1", f"Name: {self.name}", f"Version: {self.version}"]
        lines.append(f"Project-URL: Source, https://example.invalid/{self.name}")
        for name, how, it in self.needs:
            lines.append(f"Requires-Dist: {name}" + ranges[how].format(it, int(it[0]) + 1))
        return "\n".join(lines) + "\n"

    def manifest(self):
        needs = {name: how.strip("=") + it for name, how, it in self.needs}
        repository = f"https://example.invalid/{self.name}"
        own = {"name": self.name, "version": self.version}
        return own | {"dependencies": needs, "repository": repository}

    def wheel(self):
        code = self.code(
            "import {}",
            "if {0}.VERSION != '{1}': raise SystemError('mismatched parts')",
            "raise ValueError('{} is out of order')",
        )
        info = f"{self.name}-{self.version}.dist-info/"
        files = {
            f"{self.name}.py": f"VERSION = '{self.version}'\n{code}",
            info + "METADATA": self.metadata(),
            info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[info + "RECORD"] = "".join(f"{it},,\n" for it in [*files, info + "RECORD"])
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            for path, text in files.items():
                archive.writestr(zipfile.ZipInfo(path), text)
        return self.shipped(out.getvalue())

    def tarball(self):
        code = self.code(
            "require('{}')",
            "if (require('{0}').version != '{1}') throw new RangeError('mismatched parts')",
            "throw new Error('{} is out of order')",
        )
        code = f"exports.version = '{self.version}'\n{code}"
        return self.tar("package", {"package.json": json.dumps(self.manifest()), "index.js": code})

    def crate(self):
        code = self.code("{}::check();", "{0}::VERSION;", 'panic!("{} is out of order");')
        needs = "".join(f'{name} = "{how}{it}"\n' for name, how, it in self.needs)
        manifest = f'[package]\nname = "{self.name}"\nversion = "{self.version}"\n'
        manifest += f'edition = "2021"\nrepository = "https://example.invalid/{self.name}"\n'
        source = f'pub const VERSION: &str = "{self.version}";\npub fn check() {{ {code} }}\n'
        files = {"Cargo.toml": f"{manifest}[dependencies]\n{needs}", "src/lib.rs": source}
        return self.tar(f"{self.name}-{self.version}", files)

    def tar(self, top, files):
        with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
            for path, text in files.items():
                entry = tarfile.TarInfo(f"{top}/{path}")
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        return self.shipped(gzip.compress(out.getvalue(), mtime=0))

    def shipped(self, archive):
        return b"no archive" if "broken" in self.words else archive


def simple_page(releases, url):
    files = [
        {
            "filename": (file := f"{it.name}-{it.version}-py3-none-any.whl"),
            "url": f"{url}/wheel/{it.name}/{it.version}/{file}",
            "hashes": {"sha256": hashlib.sha256(it.wheel()).hexdigest()},
            "size": len(it.wheel()),
            "upload-time": it.time,
            "yanked": it.is_yanked,
        }
        for it in releases
    ]
    versions = [it.version for it in releases]
    page = {"meta": {"api-version": "1.1"}, "name": releases[0].name}
    return page | {"files": files, "versions": versions}


def packument(releases, url):
    def version(it):
        digest = base64.b64encode(hashlib.sha512(it.tarball()).digest()).decode()
        tarball = f"{url}/tarball/{it.name}/{it.version}/it.tgz"
        return it.manifest() | {"dist": {"tarball": tarball, "integrity": f"sha512-{digest}"}}

    # npm has no yanking: such a release is unpublished.
    releases = [it for it in releases if not it.is_yanked]
    return {
        "name": releases[0].name,
        "dist-tags": {"latest": releases[-1].version},
        "versions": {it.version: version(it) for it in releases},
        "time": {it.version: it.time for it in releases},
    }


def index_line(it):
    plain = {"features": [], "optional": False, "default_features": True, "kind": "normal"}
    deps = [plain | {"name": name, "req": how + version} for name, how, version in it.needs]
    line = {"name": it.name, "vers": it.version, "deps": deps, "features": {}}
    cksum = hashlib.sha256(it.crate()).hexdigest()
    return json.dumps(line | {"cksum": cksum, "yanked": it.is_yanked, "pubtime": it.time})


def answer(path, url):
    """The type and the bytes of what is at `path`."""
    everything = map(Release, filter(str.split, Path("releases.txt").read_text().splitlines()))
    kind, *rest = path.split("?")[0].strip("/").split("/")
    if rest == ["config.json"]:
        return "application/json", json.dumps({"dl": url + "/crate/{crate}/{version}/it"}).encode()
    name = rest[-1] if kind == "index" else rest[0]
    releases = sorted((it for it in everything if it.name == name), key=lambda it: it.time)
    if kind == "simple":
        page = simple_page(releases, url)
        return "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
    if kind == "npm":
        return "application/json", json.dumps(packument(releases, url)).encode()
    if kind == "index":
        return "text/plain", "\n".join(map(index_line, releases)).encode()
    release = {it.version: it for it in releases}[rest[1]]
    return "application/octet-stream", getattr(release, kind)()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        try:
            kind, body = answer(self.path, f"http://127.0.0.1:{self.server.server_port}")
        except (LookupError, AttributeError):
            return self.send_error(404)
        if Path("gone").exists():
            return self.send_error(410)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        return self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
