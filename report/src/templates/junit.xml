{% set baseline = summary.baseline | default(none) %}
{% set replayed = baseline.only_replayed | default([]) if baseline else [] %}
{% set past = replayed + baseline.fixed + baseline.unsettled if baseline else [] %}
{% set lost = baseline.lost_features if baseline else [] %}
{% set news = findings | selectattr("fails_campaign") | list | length %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="wavesmith" time="{{ summary.seconds | round(1) }}">
  <testsuite name="findings" tests="{{ findings | length + past | length + lost | length }}" failures="{{ news + lost | length }}" skipped="{{ findings | length - news + replayed | length + (baseline.unsettled | length if baseline else 0) }}">
    {% for it in findings %}
    <testcase classname="wavesmith.{{ it.entry.oracle }}" name="{{ it.entry.id }}">
      {% if it.fails_campaign %}
      <failure type="{{ it.entry.rule }}" message="{{ it.entry.title | printable }}">{{ it.status | printable }}, in {{ it.entry.count | counted("kernel") }}{% if it.case %}: {{ (it.case.detail ~ "\n" ~ it.case.builder ~ "\n" ~ it.case.source) | printable }}{% endif %}</failure>
      {% else %}
      <skipped message="{{ (it.status if it.is_wrong else "disputed") | printable }}: {{ it.entry.title | printable }}"/>
      {% endif %}
      {% if it.entry.history is defined %}
      <system-out>{{ it.entry.history.reason | printable }}</system-out>
      {% endif %}
    </testcase>
    {% endfor %}
    {% for it in past %}
    <testcase classname="wavesmith.baseline" name="{{ it.id }}">
      {% if it.outcome == "passes" %}
      <system-out>fixed: {{ it.title | printable }}</system-out>
      {% else %}
      <skipped message="{{ "still present" if it.outcome == "fails" else "not seen again, no verdict" }}: {{ it.title | printable }}"/>
      {% endif %}
    </testcase>
    {% endfor %}
    {% for it in lost %}
    <testcase classname="wavesmith.probe" name="{{ it | printable }}">
      <failure type="lost-feature" message="The baseline's compiler accepted this, and this one does not."/>
    </testcase>
    {% endfor %}
  </testsuite>
  <testsuite name="configurations" tests="{{ summary.configurations | length }}" failures="0">
    {% for it in summary.configurations %}
    <testcase classname="wavesmith.checked" name="{{ it.compiler | printable }} {{ it.lang }} {{ it.arch }}{{ " wave32" if it.wave == 32 }} {{ it.host }} {{ it.fp_atomics }}">
      {% if it.checked == it.inconclusive %}
      <skipped message="no kernel was checked in full"/>
      {% endif %}
      <system-out>{{ it.checked }} checked, {{ it.inconclusive }} inconclusive</system-out>
    </testcase>
    {% endfor %}
    <system-out>{{ caveats | join("\n") | printable }}</system-out>
  </testsuite>
  <testsuite name="verdict" tests="1" failures="0" errors="{{ 1 if summary.inconclusive_because else 0 }}">
    <testcase classname="wavesmith" name="all that was asked for was checked">
      {% if summary.inconclusive_because %}
      <error type="inconclusive" message="{{ summary.inconclusive_because | join(" ") | printable }}"/>
      {% endif %}
    </testcase>
  </testsuite>
</testsuites>
