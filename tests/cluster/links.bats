#!/usr/bin/env bats
# Blame for peer and nccl, on simulated nodes.
# shellcheck disable=SC2154 # jobs.bash sets line.

load jobs

setup() { enter_scratch; }
teardown() { expect_nothing_left; }

@test "a sound node of eight has all 28 pairs measured, and names nobody" {
    place a:8 -- --tests peer,nccl
    run launch "${line[@]}"
    expect_status 0
    expect_json r.json '.findings == []'
    expect_json r.jsonl 'map(select(.type == "link" and .test == "peer") | [.rank, .partner] | sort)
        | unique | length == 28'
}

@test "one GPU of eight that is slow with every partner is named alone" {
    place a:5 a:1:slow-peer=0.5 a:2 -- --tests peer
    run launch "${line[@]}"
    expect_status 1
    expect_text "slow with every partner"
    expect_failures .rank '[5]'
}

@test "one slow pair among eight GPUs is named as a link" {
    place a:5 a:1:slow-pair=0.5@0000:28:00.0 a:2 -- --tests peer
    run launch "${line[@]}"
    expect_status 1
    expect_text "FAIL a 0000:28:00.0 <-> a 0000:68:00.0"
    expect_text "both ends do well with others"
    expect_json r.json '.findings | length == 1'
}

@test "a partner that hangs in peer costs one deadline, and fails nobody else" {
    place a:2 a:1:hang a:1 -- --tests peer --timeout 3s
    run launch "${line[@]}"
    expect_status 1
    expect_failures .rank '[2]'
    expect_json r.jsonl 'map(select(.status == "timeout")) | length == 1'
    expect_json r.jsonl 'map(select(.type == "link" and .status == "ok")) | length == 3'
}

@test "a GPU that hangs only in copies to others is named after two partners" {
    place a:1:hang=peer a:4 -- --tests peer --timeout 3s
    run launch "${line[@]}"
    expect_status 1
    expect_text "broken with every partner"
    expect_failures .rank '[0]'
    expect_json r.jsonl 'map(select(.status == "timeout")) | length == 2'
}

@test "a member that hangs in nccl costs one deadline, and fails no other node" {
    place a:2 b:1:hang=nccl b:1 c:2 d:2 -- --tests nccl --timeout 3s
    run launch "${line[@]}"
    expect_status 1
    expect_failures .host '["b"]'
    expect_json r.jsonl 'map(select(.type == "link" and .status == "timeout")) | length == 1'
    expect_json r.jsonl 'any(.group == "all" and .status == "ok")'
}

@test "a rank that is stopped in nccl fails nobody" {
    need_open_mpi
    place a:2 b:1:hang=nccl b:1 -- --tests nccl --timeout 5s
    start launch "${line[@]}"
    await has_records 1 link
    signal_rank STOP 2
    finish
    expect_status 3
    expect_failures .host '[]'
}

@test "a GPU that slows every all-reduce is traced to its node" {
    place a:2 b:2 c:1:slow-nccl=0.5 c:1 d:2 -- --tests nccl
    run launch "${line[@]}"
    expect_status 1
    expect_failures .host '["c"]'
}

@test "an error of NCCL fails a node only if a GPU or the network is behind it" {
    local fault expected
    while read -r fault expected; do
        place a:2 "b:2:$fault" -- --force --tests nccl
        run launch "${line[@]}"
        expect_status "$expected"
        # The sound node would wait for it until the deadline.
        expect_json r.jsonl 'map(select(.type == "link" and .status != "ok").ranks) == [[2, 3]]'
        [[ $fault != nccl-error=* ]] || expect_text "the simulator refused the group"
    done <<'END'
nccl-error=1 3
nccl-error=3 3
nccl-error=6 1
sticky-error=nccl 1
END
}

@test "without NCCL there is a warning, or exit 3 if the test was named" {
    place a:2:no-nccl -- --skip overlap,alignment,unified,matadd,hostlink,gemm,memtest,hostmem
    run launch "${line[@]}"
    expect_status 0
    expect_text "WARN cluster: nccl could not run"
    place a:2:no-nccl -- --force --tests nccl
    run launch "${line[@]}"
    expect_status 3
}

@test "a node whose messages arrive with a flipped bit is named alone" {
    command -v "${MPICC:-mpicc}" >/dev/null || skip "needs mpicc"
    "${MPICC:-mpicc}" -shared -fPIC -o flip.so "$BATS_TEST_DIRNAME/flip.c"
    local node=("$SIM" --no-gpu --tests network --set network.size=64KiB --set network.time=0
        -o r.json)
    ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 run launch \
        -np 1 env GPUPERF_SIM_HOST=a "${node[@]}" : -np 1 env GPUPERF_SIM_HOST=b "${node[@]}" : \
        -np 1 env GPUPERF_SIM_HOST=c LD_PRELOAD="$PWD/flip.so" "${node[@]}" : \
        -np 1 env GPUPERF_SIM_HOST=d "${node[@]}"
    expect_status 1
    expect_text "1 wrong word, the first at byte 65528"
    expect_json r.json '[.findings[] | select(.rule == "correctness").host] == ["c"]'
}
