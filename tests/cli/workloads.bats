# Each test, with each of its keys and with wrong data; and the profiles.

load cli

# expect_keys TEST SETTINGS...: the test passes with each list of KEY=VALUE. Together they must
# cover all of its keys.
expect_keys() {
    local list pairs key
    for list in "${@:2}"; do
        read -ra pairs <<<"$list"
        sim --tests "$1" "${pairs[@]/#/--set=$1.}"
        expect_clean
        expect_json out.jsonl 'any(.type == "result" and .status == "ok" and (.metrics | length > 0))'
    done
    for key in $(jq -r ".settings.$1 // empty | keys[]" out.jsonl); do
        expect_text " $key=" " $*"
    done
}

expect_result() {
    expect_json out.jsonl ".[] | select(.type == \"result\") | $1"
}

@test "stream runs with every key" {
    expect_keys stream size=1 "size=1000003 type=float" "size=4099 warmups=0" \
        "blocks=32,1024 operations=dot,write loops=7"
    expect_result '.metrics | .["stream.dot"].samples == 7 and has("stream.dot.block_32")
        and (has("stream.triad") | not)'
}

@test "stream measures with sparse blocks only where they were the faster" {
    local gain='.metrics | .["stream.triad"].value / .["stream.triad.block_256"].value'
    for blocks in 128,256,512,1024 512,256,128; do
        sim --tests stream --set stream.size=1MiB --set stream.blocks=$blocks
        expect_result '.used | [.triad_block, .add_block, .copy_block] == [512, 512, 256]'
        expect_result "$gain > 1.005"
    done
    sim --tests stream --set stream.size=32KiB --set stream.blocks=512,256
    expect_result '.metrics | .["stream.triad.block_512"].value > 0.98 * .["stream.triad"].value'
}

@test "overlap runs with every key" {
    expect_keys overlap size=1 "size=100003 streams=3 chunks=7 wait=spin" "size=100 chunks=4096" \
        "wait=yield memory=allocated streams=128" "wait=blocking warmups=0 loops=2 streams=1 chunks=1"
    expect_result '.metrics["overlap.speedup"].value < 1.05'
}

@test "alignment runs with every key" {
    expect_keys alignment size=32 "size=100003 warmups=2 loops=3"
    expect_result '.metrics | length == 16 and .["alignment.u8"].samples == 3'
}

@test "unified runs with every key" {
    expect_keys unified "tasks=1 order=64 migration=4097" "tasks=7 threads=3 order=131 seed=0" \
        "threshold=0 threads=64 warmups=0" "threshold=1000000 threads=1 loops=2"
}

@test "matadd runs with every key" {
    expect_keys matadd "kernels=1 rows=1 columns=1 large=1" "kernels=37 rows=33 columns=7 large=51" \
        "large=0 warmups=0 loops=2"
    expect_result '.metrics | .["matadd.error"].value <= 1e-14 and (has("matadd.large_upload") | not)'
}

@test "hostlink runs with every key" {
    expect_keys hostlink size=16 "size=100003 rounds=2 warmups=0 loops=2" sweep=yes
    expect_result '.metrics | keys | map(select(startswith("hostlink.upload."))) | length > 3'
}

@test "gemm runs with every key" {
    expect_keys gemm order=16 "order=37 settle=0 time=0" "precisions=fp8,fp64 warmups=0 loops=3"
    expect_result '.metrics | keys == ["gemm.fp64", "gemm.fp8"]'
}

@test "memtest, hostmem and soak run with every key" {
    expect_keys memtest "patterns=1 reserve=100003" patterns=9
    expect_keys hostmem "size=4099 threads=3" "size=1000003 threads=1 warmups=0 loops=2"
    sim --profile soak --duration 0.3 --set soak.order=37
    expect_clean
}

@test "each test fails on wrong data, and says where" {
    local case
    for case in stream:{stream,read,dot} overlap:{steps,copy} alignment:alignment \
        unified:{gemv,migration} matadd:{stream,copy} hostlink:copy gemm:gemm memtest:pattern; do
        sim "GPUPERF_SIM_FAULT=corrupt=${case#*:}" --tests "${case%:*}"
        expect_only fail 0 "0000:18:00.0: ${case%:*} gave wrong data"
        expect_text "expected"
        expect_result '.status == "corrupt"'
    done
}

@test "the standard profile runs every test but the soak" {
    ranks "" "" --
    expect_clean
    expect_json out.jsonl '(.[0].settings | keys) - map(.test) == ["soak"]'
    expect_text "11 of 11 tests ran, 1 did not apply"
}

@test "the quick profile runs four tests briefly, and --set outranks it" {
    sim --profile quick --set memtest.patterns=3
    expect_clean
    expect_json out.jsonl '.[0] | .tests == ["stream", "hostlink", "gemm", "memtest"]
        and .settings.gemm.precisions == ["bf16"] and .settings.memtest.patterns == 3'
}

@test "--tests and --skip take lists, in any case and order" {
    sim --tests "MatAdd, stream" --tests gemm --skip gemm
    expect_clean
    expect_json out.jsonl 'map(.test // empty) == ["stream", "matadd"]'
}

@test "--no-gpu measures the host for real, and without it a missing GPU fails" {
    export CUDA_VISIBLE_DEVICES=''
    SIM=$REAL sim --no-gpu --set hostmem.size=8M
    expect_clean
    expect_text "PASS: no GPU tested on 1 node"
    expect_json out.jsonl '.[0].simulated == false and any(.metrics["hostmem.triad"].value > 0)'
    SIM=$REAL sim --tests hostmem
    expect_status 1
    expect_text "no GPU"
}
