"""A stand-in for Sigil Sign on loopback. It signs with `cryptography` alone, so it shares no JWS code with us."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

API_KEY = "sk_sigil_stand-in"
POLICY_HASH = hashlib.sha256(b"the stand-in's policy").hexdigest()


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class SigilStandIn(ThreadingHTTPServer):
    """Set `status` and `body` (an object, or raw bytes); read what was sent in `requests`.

    With `signs`, the body gets both tokens. `record` and `attestation` then override claims, or the header under
    "header", and `tamper` may change the finished body.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status, self.body = 200, {"status": "ALLOWED"}
        self.wait = self.drip = 0
        self.hangs_up = self.signs = False
        self.record, self.attestation = {}, {}
        self.tamper = lambda body: body
        self.requests, self.headers, self.fetches = [], [], []
        self.rotate("first")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def rotate(self, kid):
        self.kid, self.key = kid, Ed25519PrivateKey.generate()
        self.public_key = encoded(self.key.public_key().public_bytes_raw())
        self.jwks = {"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": kid, "x": self.public_key}]}

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client hangs up on a reply that is too slow or too long."""

    def answer(self, request):
        if not self.signs:
            return self.body
        now = int(time.time())
        shared = {
            "decision": "ALLOWED",
            "intentHash": hashlib.sha256(request["txCommit"].encode()).hexdigest(),
            "policyHash": POLICY_HASH,
            "iat": now,
            "exp": now + 60,
        }
        record = {"iss": self.url, "aud": self.url, "surface": "authorize", "requestNonce": request["request_nonce"]}
        attestation = {"iss": "sigil-core", "aud": "sigil-sign", "kid": self.kid}
        tokens = {
            "decision_record": self._token({"typ": "sof-decision+jws"}, shared | record | self.record),
            "intent_attestation": self._token({}, shared | attestation | self.attestation),
        }
        return self.tamper(self.body | tokens)

    def _token(self, header, claims):
        header = {"alg": "EdDSA", "kid": self.kid} | header | claims.pop("header", {})
        signed = ".".join(encoded(json.dumps(part).encode()) for part in (header, claims))
        return f"{signed}.{encoded(self.key.sign(signed.encode()))}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, format, *args):
        pass

    def do_GET(self):
        self.server.fetches.append((self.path, dict(self.headers)))
        self._reply(200 if self.path == "/.well-known/jwks.json" else 404, self.server.jwks)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        time.sleep(self.server.wait)
        if self.path != "/v1/authorize":
            self._reply(404, {})
        elif self.headers["Authorization"] != f"Bearer {API_KEY}":
            self._reply(401, {})
        elif not self.server.hangs_up:
            self._reply(self.server.status, self.server.answer(request))

    def _reply(self, status, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        for piece in [bytes([each]) for each in data] if self.server.drip else [data]:
            self.wfile.write(piece)
            time.sleep(self.server.drip)
