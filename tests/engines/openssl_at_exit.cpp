// libnats' threads may still be in OpenSSL while the program exits, so it must work to the very end.

#include <asyncopt/detail/backends/nats/crypto.hpp>

#include <array>
#include <cstdlib>

namespace {

bool openssl_works() {
    std::array<unsigned char, 8> bytes{};
    return RAND_bytes(bytes.data(), bytes.size()) == 1;
}

} // namespace

int main() {
    // Handlers run in reverse order, so this one would come after OpenSSL's.
    const int status = std::atexit([] {
        if (!openssl_works()) std::_Exit(1);
    });
    return status == 0 && openssl_works() ? 0 : 2;
}
