// NTL's side of the cases `big N BITS`. It speaks as ours/src/main.rs does, on the operands of
// products.rs. Words are little-endian.
#include <NTL/ZZ_pX.h>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

using namespace NTL;

static uint64_t word(uint64_t seed, uint64_t index) {
    uint64_t x = (seed << 32 | index) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static ZZ_pX operand(long degree, long bits, uint64_t seed) {
    std::vector<uint64_t> words((bits + 63) / 64);
    ZZ_pX poly;
    poly.SetLength(degree);
    uint64_t index = 0;
    for (long j = 0; j < degree; j++) {
        for (auto &w : words) w = word(seed, ++index);
        words[0] &= ~uint64_t(1);
        conv(poly[j], trunc_ZZ(ZZFromBytes((unsigned char *)words.data(), 8 * words.size()), bits));
    }
    poly.normalize();
    return poly;
}

int main() {
    std::string kind;
    long degree, bits, prepared_degree = 0, prepared_bits = 0;
    ZZ_pX a, b, full, product;
    while (std::cin >> kind >> degree >> bits) {
        if (degree != prepared_degree || bits != prepared_bits) {
            // NTL's residues must not outlive their modulus.
            for (auto *poly : {&a, &b, &full, &product}) poly->kill();
            ZZ_p::init(power2_ZZ(bits) - 1);
            a = operand(degree, bits, 1);
            b = operand(degree, bits, 2);
            product.SetLength(degree);
            prepared_degree = degree;
            prepared_bits = bits;
        }
        auto multiply = [&] {
            mul(full, a, b);
            for (long j = 0; j < degree; j++) sub(product[j], coeff(full, j), coeff(full, j + degree));
        };
        multiply();
        auto start = std::chrono::steady_clock::now();
        std::chrono::duration<double, std::milli> elapsed{};
        long calls = 0;
        for (; elapsed.count() < 10; calls++) {
            multiply();
            elapsed = std::chrono::steady_clock::now() - start;
        }
        std::vector<uint64_t> words((bits + 63) / 64);
        uint64_t digest = 0;
        for (long j = 0; j < degree; j++) {
            BytesFromZZ((unsigned char *)words.data(), rep(product[j]), 8 * words.size());
            for (auto w : words) digest = ((digest << 7 | digest >> 57) ^ w) * 0x9e3779b97f4a7c15;
        }
        std::cout << elapsed.count() / calls << ' ' << digest << std::endl;
    }
}
