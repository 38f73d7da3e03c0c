"""Certificates that the user trusts, in the form that Chromium takes them."""

import base64
import hashlib
from pathlib import Path

from cryptography import x509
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
    form = (Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    keys = (certificate.public_key().public_bytes(*form) for certificate in certificates)
    return [base64.b64encode(hashlib.sha256(key).digest()).decode() for key in keys]
