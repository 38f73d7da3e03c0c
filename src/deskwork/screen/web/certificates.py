"""Certificates that the user trusts, in the form that Chromium takes them."""

import base64
import hashlib
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from deskwork.core.errors import UsageError


def key_digests(file: Path) -> list[str]:
    """The digest of the public key of each certificate in a PEM file."""
    try:
        certificates = x509.load_pem_x509_certificates(file.read_bytes())
    except OSError as error:
        raise UsageError(f"trust_certificate {file} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise UsageError(f"trust_certificate {file} holds no certificate in PEM form.") from None
    return [digest_of_key(certificate.public_key()) for certificate in certificates]


def digest_of_key(key: CertificatePublicKeyTypes) -> str:
    encoded = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(encoded).digest()).decode()
