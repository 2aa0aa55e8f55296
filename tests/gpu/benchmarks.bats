#!/usr/bin/env bats
# Every test, on a real GPU.

load gpu

CORE=stream,overlap,alignment,unified,matadd
ODD=(--set stream.size=1000003 --set overlap.size=3000001 --set overlap.chunks=7 --set overlap.streams=3
    --set alignment.size=1000003 --set unified.tasks=7 --set unified.threads=3 --set unified.order=301
    --set unified.migration=1000003 --set matadd.rows=37 --set matadd.columns=11 --set matadd.kernels=5
    --set matadd.large=333 --set hostlink.size=1000003 --set hostlink.rounds=1 --set gemm.order=250
    --set gemm.settle=0 --set gemm.time=0 --set hostmem.size=1000003 --set memtest.patterns=3)

@test "the standard profile passes" {
    run launch -np 1 "$REAL" -o run.jsonl
    expect_status 0
    expect_text 'PASS: 1 of 1 GPU tested on 1 node; 9 of 9 tests ran'
    expect_json run.jsonl 'map(.metrics["memtest.coverage"].value // empty)[0] > 90'
}

@test "four ranks share the GPU, and are labelled" {
    run launch -np 4 "$REAL" --share-gpus --tests "$CORE,hostlink,memtest" -o run.jsonl
    expect_status 0
    expect_text 'shared by 4 ranks'
    expect_all_ok 28
}

@test "sizes that are no multiple of anything, in both types" {
    for type in double float; do
        run launch -np 1 "$REAL" --skip peer,network,nccl "${ODD[@]}" --set stream.type=$type -o run.jsonl --force
        expect_status 0
        expect_all_ok 9
    done
}

@test "arrays above 2^32 bytes, of more than 2^30 elements" {
    run launch -np 1 "$REAL" --tests stream,alignment --set stream.size=4294967333 --set stream.type=float \
        --set alignment.size=4294967333 -o run.jsonl
    expect_status 0
    expect_all_ok 2
}

@test "a blocking wait costs less CPU than a spinning one, with either kind of pinned memory" {
    launch -np 1 "$REAL" --tests overlap --set overlap.wait=spin -o run.jsonl
    launch -np 1 "$REAL" --tests overlap --set overlap.wait=blocking --set overlap.memory=allocated -o blocking.jsonl
    cat blocking.jsonl >>run.jsonl
    expect_json run.jsonl 'map(.metrics["overlap.cpu"].value // empty) | length == 2 and .[1] < .[0]'
}

@test "peer and nccl check their data between two ranks on the GPU" {
    NCCL_SOCKET_IFNAME=lo run launch -np 2 "$REAL" --share-gpus --tests peer,nccl --set nccl.size=16M -o run.jsonl
    [[ $output != *'nccl could not run'* ]] || skip 'there is no NCCL'
    expect_status 0
    expect_json run.jsonl 'map(select(.type == "link") | [.test, .status]) == [["peer", "ok"], ["nccl", "ok"]]'
}

@test "products run in their own precision, whatever the environment asks of cuBLAS" {
    local gemm=("$REAL" --tests gemm --set gemm.order=2048 --set gemm.settle=0 --set gemm.time=0)
    launch -np 1 "${gemm[@]}" -o run.jsonl
    NVIDIA_TF32_OVERRIDE=0 CUBLAS_EMULATE_DOUBLE_PRECISION=1 launch -np 1 "${gemm[@]}" -o asked.jsonl
    cat asked.jsonl >>run.jsonl
    expect_json run.jsonl 'map(.checksums // empty) | length == 2 and .[0] == .[1]'
}

@test "a short soak passes, and leaves its time series" {
    run launch -np 1 "$REAL" --profile soak --duration 2s -o run.jsonl
    expect_status 0
    expect_json run.jsonl 'map(select(.type == "sample" and .rate > 0)) | length > 3'
}

@test "all kernels are clean under compute-sanitizer" {
    command -v compute-sanitizer || skip 'there is no compute-sanitizer'
    # With a tool watching, speed means nothing, so only the data is judged.
    run compute-sanitizer --target-processes all --error-exitcode 99 \
        "$REAL" --skip memtest,hostmem,peer,network,nccl "${ODD[@]}" -o run.jsonl
    [[ $output != *'Device not supported'* ]] || skip 'compute-sanitizer does not support this device'
    expect_text 'ERROR SUMMARY: 0 errors'
    expect_all_ok 7
    for tool in memcheck racecheck synccheck; do
        run compute-sanitizer --tool $tool --report-api-errors no --error-exitcode 99 "$GPUPERF_BUILD/tests/gpu/checkers"
        expect_status 0
    done
}

@test "the simulator gives the metrics of a real run, and every field of one" {
    launch -np 1 "$REAL" -o real.jsonl
    launch -np 1 "$SIM" -o sim.jsonl
    for run in real sim; do
        jq -r 'select(.type == "result") | .metrics // {} | keys[]' $run.jsonl | sort >$run.metrics
        jq -r '(.test // .type) as $record | paths | [$record, (.[] | strings)] | join("/")' $run.jsonl |
            sort -u >$run.fields
    done
    grep -q '^stream.triad$' real.metrics
    diff real.metrics sim.metrics
    # Not the other way round: a real GPU may answer "not supported", and lack NVLink.
    run comm -23 real.fields sim.fields
    [[ ! $output ]]
}
