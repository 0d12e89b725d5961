#pragma once

#include <starling/error.hpp>

#include <boost/algorithm/hex.hpp>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::nats {

/// libnats' threads are detached, and crash if OpenSSL frees its locks at exit. Only its first call can forbid that.
inline const int openssl_kept = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

template <auto Destroy>
struct destroyer {
    template <class T>
    void operator()(T* object) const {
        Destroy(object);
    }
};

/// An object of a C library.
template <class T, auto Destroy>
using owned = std::unique_ptr<T, destroyer<Destroy>>;

inline void check_openssl(bool worked) {
    if (!worked) throw error("asyncopt::nats_pool: OpenSSL has failed");
}

inline std::string hex(std::span<const unsigned char> bytes) {
    std::string digits;
    boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(digits));
    return digits;
}

inline std::string random_hex(std::size_t size) {
    std::vector<unsigned char> bytes(size);
    check_openssl(RAND_bytes(bytes.data(), static_cast<int>(size)) == 1);
    return hex(bytes);
}

/// HMAC-SHA-256, as 64 hexadecimal digits.
inline std::string signature(std::string_view key, std::string_view text) {
    std::array<unsigned char, 32> bytes{};
    check_openssl(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
                       reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data(),
                       nullptr) != nullptr);
    return hex(bytes);
}

/// Takes a time that does not tell where the two differ.
inline bool same_secret(std::string_view a, std::string_view b) {
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

/// The name in a broker's certificate. Members trust that one certificate alone, so its address may change.
inline constexpr const char* broker_name = "starling-broker";

/// A new private key, and a certificate for it that is good for a century, both as PEM.
inline std::pair<std::string, std::string> make_certificate() {
    const owned<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); // NOLINT(*-vararg)
    const owned<X509, X509_free> certificate(X509_new());
    const owned<X509_EXTENSION, X509_EXTENSION_free> host(
        X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, std::string("DNS:").append(broker_name).c_str()));
    check_openssl(key && certificate && host);
    X509_NAME* const name = X509_get_subject_name(certificate.get());
    constexpr long day = 86'400;
    check_openssl(X509_set_version(certificate.get(), X509_VERSION_3) == 1 &&
                  ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), 1) == 1 &&
                  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -day) != nullptr &&
                  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 36'500 * day) != nullptr &&
                  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                             reinterpret_cast<const unsigned char*>(broker_name), -1, -1, 0) == 1 &&
                  X509_set_issuer_name(certificate.get(), name) == 1 &&
                  X509_set_pubkey(certificate.get(), key.get()) == 1 &&
                  X509_add_ext(certificate.get(), host.get(), -1) == 1 &&
                  X509_sign(certificate.get(), key.get(), EVP_sha256()) > 0);
    const auto as_text = [](const auto& write) {
        const owned<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
        check_openssl(memory && write(memory.get()) == 1);
        std::string text(BIO_ctrl_pending(memory.get()), '\0');
        BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
        return text;
    };
    return {as_text([&](BIO* to) {
                return PEM_write_bio_PrivateKey(to, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
            }),
            as_text([&](BIO* to) { return PEM_write_bio_X509(to, certificate.get()); })};
}

} // namespace starling::asyncopt::detail::nats
