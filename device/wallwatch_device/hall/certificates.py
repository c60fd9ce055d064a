"""The hall's own certificate authority. A table's login is a hash of its key, so no other can claim it."""

import hashlib
import ssl
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from wallwatch_device.errors import UnusableInput

# A Pi with no network time may believe in any date.
_ALWAYS = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
_PEM = serialization.Encoding.PEM


def new_key() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()


def public_half(key: str) -> str:
    return _as_text(_private(key).public_key())


def login_of(public_key: str) -> str:
    return hashlib.sha256(_as_text(_public(public_key)).encode()).hexdigest()[:20]


def write_secret(path: Path, text: str) -> None:
    """Whole or not at all, and for this user alone."""
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(path)


def client_context(key: str, certificate: str, trusted: str, check_name: bool) -> ssl.SSLContext:
    """The hall certifies only one server, so under its authority any address will do."""
    context = ssl.create_default_context(cadata=trusted)
    context.check_hostname = check_name
    with TemporaryDirectory(prefix="wallwatch-") as folder:  # `ssl` reads keys only from files.
        write_secret(path := Path(folder, "identity.pem"), key + certificate)
        context.load_cert_chain(path)
    return context


class Authority:
    """Its key is a file of its own, so that tables stay joined even if the hall's store is lost."""

    def __init__(self, folder: Path) -> None:
        path = folder / "authority.key"
        try:
            if not path.exists():
                write_secret(path, new_key())
            self._key = _private(path.read_text())
        except (OSError, ValueError) as error:
            raise UnusableInput(
                f"{path} cannot be used ({error}). If you delete it, every table must join again."
            ) from None
        public = self._key.public_key()
        self.id = login_of(_as_text(public))
        self._name = f"wallwatch hall {self.id}"
        signing_only = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
        self.certificate = self._sign(self._name, public, x509.BasicConstraints(True, 0), signing_only)

    def certify_client(self, login: str, public_key: str) -> str:
        return self._sign(
            login, _public(public_key), x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
        )

    def certify_broker(self, public_key: str) -> str:
        usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
        return self._sign("broker", _public(public_key), usage)

    def _sign(self, name: str, key: ec.EllipticCurvePublicKey, *limits: x509.ExtensionType) -> str:
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        builder = (
            x509.CertificateBuilder()
            .issuer_name(_named(self._name))
            .subject_name(_named(name))
            .public_key(key)
            .serial_number(x509.random_serial_number())
            .not_valid_before(_ALWAYS[0])
            .not_valid_after(_ALWAYS[1])
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
            .add_extension(issuer, critical=False)
        )
        for limit in limits:
            builder = builder.add_extension(limit, critical=True)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(_PEM).decode()


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _as_text(key: ec.EllipticCurvePublicKey) -> str:
    return key.public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def _private(text: str) -> ec.EllipticCurvePrivateKey:
    if not isinstance(
        key := serialization.load_pem_private_key(text.encode(), None), ec.EllipticCurvePrivateKey
    ):
        raise ValueError("it is not an elliptic-curve key")
    return key


def _public(text: str) -> ec.EllipticCurvePublicKey:
    if not isinstance(key := serialization.load_pem_public_key(text.encode()), ec.EllipticCurvePublicKey):
        raise ValueError("it is not an elliptic-curve key")
    return key
