// CUB's side of algorithms.rs. Usage: cub LENGTH BATCH ROUNDS
// Its temporary storage is allocated beforehand, and its sorts write to another buffer.

#include <cub/cub.cuh>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

static int batch, rounds;

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    exit(1);
}

template <class T> T* on_device(const std::vector<T>& data) {
    T* buffer;
    check(cudaMalloc(&buffer, data.size() * sizeof(T)));
    check(cudaMemcpy(buffer, data.data(), data.size() * sizeof(T), cudaMemcpyHostToDevice));
    return buffer;
}

template <class Call> double median(int calls, Call call) {
    std::vector<double> times;
    for (int round = 0; round <= rounds; round++) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; i++) call();
        check(cudaDeviceSynchronize());
        std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
        if (round > 0) times.push_back(time.count() / calls);
    }
    std::sort(times.begin(), times.end());
    return times[rounds / 2];
}

// Without storage, a call of CUB's only says how much it needs.
template <class Job> void report(const char* name, Job job) {
    size_t bytes = 0;
    void* storage;
    check(job(nullptr, bytes));
    check(cudaMalloc(&storage, bytes));
    auto call = [&] { check(job(storage, bytes)); };
    double waited = median(1, call);
    printf("%s %f %f\n", name, median(batch, call), waited);
    check(cudaFree(storage));
}

int main(int count, char** words) {
    if (count != 4) return 2;
    int len = atoi(words[1]);
    batch = atoi(words[2]);
    rounds = atoi(words[3]);
    std::vector<unsigned> data(len);
    std::generate(data.begin(), data.end(), std::mt19937());
    std::vector<unsigned char> odd(len);
    std::transform(data.begin(), data.end(), odd.begin(), [](unsigned it) { return it & 1; });
    unsigned *x = on_device(data), *out = on_device(data), *values = on_device(data), *moved = on_device(data);
    unsigned char* flags = on_device(odd);
    long long* position = on_device(std::vector<long long>(1));

    using namespace cub;
#define JOB(name, function, ...) \
    report(name, [&](void* storage, size_t& bytes) { return function(storage, bytes, __VA_ARGS__); })
    JOB("sum_into", DeviceReduce::Sum, x, out, len);
    report("sum", [&](void* storage, size_t& bytes) {
        unsigned total;
        check(DeviceReduce::Sum(storage, bytes, x, out, len));
        return storage ? cudaMemcpy(&total, out, sizeof total, cudaMemcpyDeviceToHost) : cudaSuccess;
    });
    JOB("inclusive_scan", DeviceScan::InclusiveSum, x, out, len);
    JOB("sort", DeviceRadixSort::SortKeys, x, out, len);
    JOB("sort_by_key", DeviceRadixSort::SortPairs, x, out, values, moved, len);
    JOB("minimum_into", DeviceReduce::ArgMin, x, out, position, len);
    JOB("select_flagged_into", DeviceSelect::Flagged, x, flags, out, position, len);
    JOB("histogram", DeviceHistogram::HistogramEven, x, out, 257, 0ull, 1ull << 32, len);
}
