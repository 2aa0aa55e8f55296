# Physics, peers and baselines, on fleets cloned from one GPU.

load cli

setup_file() {
    save_template --tests stream,overlap,hostlink,gemm
}

slow_ranks() {
    echo "if .rank != null and (.rank | $1) then slow(\"${3:-stream}\"; $2) else . end"
}

@test "identical values pass, in any number" {
    local count
    for count in 1 2 3 50; do
        report_clones $count .
        expect_clean
    done
}

@test "one GPU is held to physics alone" {
    report_clones 1 'slow("stream"; 0.95)'
    expect_clean
    report_clones 1 'slow("stream"; 0.85)'
    expect_only fail 0 "[physics]"
}

@test "of two or three GPUs, or many, the one that is 2.5% slow fails and 1.5% passes" {
    local count
    for count in 2 3 4 50; do
        report_clones $count "$(slow_ranks '. == 1' 0.975)"
        expect_only fail 1 "2.5% below the median of like GPUs"
        report_clones $count "$(slow_ranks '. == 1' 0.985)"
        expect_clean
    done
}

@test "healthy H200s that read 2.1% apart both pass, and 4.5% apart the slower fails" {
    local metric
    for metric in stream.read stream.dot; do
        report_clones 8 "$(slow_ranks '. == 1' '4619 / 4719' $metric)"
        expect_clean
        report_clones 8 "$(slow_ranks '. == 1' 0.955 $metric)"
        expect_only fail 1 "4.5% below the median of like GPUs"
    done
}

@test "a fast GPU fails nobody" {
    report_clones 3 "$(slow_ranks '. == 1' 1.04)"
    expect_clean
}

@test "a third of the fleet, or half, can be slow" {
    report_clones 12 "$(slow_ranks '. % 3 == 0' 0.97)"
    expect_failed "0, 3, 6, 9"
    report_clones 6 "$(slow_ranks '. < 3' 0.97)"
    expect_failed "0, 1, 2"
}

@test "a fleet that is bad throughout fails" {
    report_clones 4 'slow("stream"; 0.8)'
    expect_failed "0, 1, 2, 3"
}

@test "a noisy fleet widens the tolerance, but only so far" {
    local noisy='slow("stream"; 1 + 0.006 * ((.rank // 0) % 5 - 2))'
    report_clones 20 "$noisy | $(slow_ranks '. == 2' 0.97)"
    expect_clean
    report_clones 20 "$noisy | $(slow_ranks '. == 2' 0.94)"
    expect_failed 2
}

@test "models are judged apart" {
    local other='if .rank > 2 then gpu(.model = "A100" | .peaks.memory /= 2) | slow("stream"; 0.5) else . end'
    report_clones 5 "$other"
    expect_clean
    report_clones 5 "$other | $(slow_ranks '. == 4' 0.97)"
    expect_failed 4
}

@test "a GPU with ECC off does not set the pace for the others" {
    report_clones 2 'if .rank == 1 then gpu(.ecc = false) | slow("stream"; 1.04) else . end'
    expect_only warn 1 "ECC mode"
}

@test "another driver warns" {
    report_clones 3 'if .rank == 1 then gpu(.driver = "570.1") else . end'
    expect_only warn 1 "driver is 570.1"
}

@test "the floors clear the published figures of each family" {
    local family
    for family in 7.0:0.88 8.0:0.83 9.0:0.89 10.0:0.90; do
        report_clones 1 "gpu(.capability = \"${family%:*}\") | slow(\"stream\"; ${family#*:} / 0.913)"
        expect_clean
    done
    for family in 15.75:13 31.5:26 63:51; do
        report_clones 1 "gpu(.peaks.host_link = ${family%:*}) | slow(\"hostlink\"; ${family#*:} / 55)"
        expect_clean
    done
}

@test "for a GDDR card the floor only warns" {
    report_clones 1 'gpu(.capability = "8.9" | .bus_bits = 384) | slow("stream"; 0.5)'
    expect_only warn 0 "[physics]"
}

@test "no PCIe rule applies to a host link that is not PCIe" {
    report_clones 2 'gpu(del(.peaks.host_link, .pcie_width, .pcie_generation))
        | slow("hostlink"; 7) | if .load then .load.pcie_width = 1 else . end'
    expect_clean
}

@test "slow copies of a rank that was kept from its near CPUs are a gap, not a failure" {
    report_clones 3 'if .rank == 1 then slow("hostlink"; 0.7)
        | if .binding then .binding.locality = "not-allowed" else . end else . end'
    expect_status 3
    expect_text "the rank ran far from its GPU"
}

@test "a node whose GPUs are slow only together fails against like nodes" {
    ranks "GPUS=2 HOST="{a,a,b,b} -- --tests hostlink
    local halve='(.metrics["hostlink.together_upload"] // empty).value /= 2'
    jq -c "if .test and .rank > 1 then $halve else . end" out.jsonl >one.jsonl
    report one.jsonl
    expect_status 1
    expect_json out.json '[.findings[].host] == ["b"]'
    expect_text "the median of like nodes"
    jq -c "if .test then $halve else . end" out.jsonl >both.jsonl
    report both.jsonl
    expect_clean
}

@test "what a healthy GPU does never fails" {
    report_clones 3 'if .rank == 1 then slow("hostlink"; 47.6 / 55) | slow("overlap.copy"; 55 / 47.6)
        | slow("gemm"; 640 / 695) | del(.health.pcie_replays, .health.remap_failed)
        | if .load then .load.reasons = ["power-cap"] | .load.sm_mhz = 1500 else . end else . end'
    expect_clean
}

@test "diagnostic figures inform and do not fail" {
    report_clones 3 "$(slow_ranks '. == 1' 0.3 overlap.speedup3) | $(slow_ranks '. == 1' 0.3 hostlink.pageable)
        | $(slow_ranks '. == 1' 0.3 stream.triad.block)"
    expect_clean
}

@test "a GPU is held to its own baseline, and a new one to its model's" {
    clone 3 "$(slow_ranks '. == 0' 1.03)" >before.jsonl
    report_clones 3 . --baseline before.jsonl
    expect_only fail 0 "2.9% below its own baseline"
    clone 3 'gpu(.uuid += "-old") | slow("stream"; 1.03)' >before.jsonl
    report_clones 2 . --baseline before.jsonl
    expect_failed "0, 1"
    expect_text "the baseline's median"
    expect_text "0 by GPU"
}

@test "a baseline shows what is worse, better, new and gone" {
    clone 3 "$(slow_ranks '. == 0' 1.03 stream.scale) | $(slow_ranks '. == 1' 0.96 stream.add)" >before.jsonl
    report_clones 3 'if .rank == 2 then gpu(.uuid = "GPU-spare") else . end' --baseline before.jsonl
    expect_text "1 figure worse, 1 better; 1 GPU new, 1 gone"
    grep -E '^ +worse +n0 .* stream.scale .* -2.9%$' <<<"$output"
    grep -E '^ +gone +n2 .* GPU-2$' <<<"$output"
}

@test "a baseline with other settings is not compared, and no match is incomplete" {
    sim --tests stream --set stream.size=2M -o before.jsonl
    sim --tests stream --baseline before.jsonl
    expect_only incomplete null "0 of 7 judged figures matched"
    sim --tests stream --set stream.size=2048k --baseline before.jsonl
    expect_clean
    expect_text "7 of 7 judged figures matched, 7 by GPU"
}

@test "an expected node without results makes the verdict incomplete" {
    report_clones 3 . --expect-nodes 'n[0-2]'
    expect_clean
    report_clones 3 . --expect-nodes 'N[0-3].example'
    expect_only incomplete null "N3.example is expected"
    expect_text "on 3 of 4 nodes"
    printf '\xef\xbb\xbf# rack 1\r\nn0 slots=8\r\n\r\n"n[1-2]",n7\r\n' >rack.txt
    report_clones 3 . --expect-nodes rack.txt
    expect_only incomplete null "n7 is expected"
}
