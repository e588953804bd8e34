<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ site }}{{ path }}</id>
<title>offsetbench{% if let Some(slug) = family %}: {{ crate::document::family_title(slug) }}{% endif %}</title>
<subtitle>The first result of each stepping and libc build, and each change in a verdict or its confidence</subtitle>
<link rel="self" type="application/atom+xml" href="{{ site }}{{ path }}"/>
<link rel="alternate" type="text/html" href="{{ site }}{% if let Some(slug) = family %}/families/{{ slug }}{% else %}/cpus{% endif %}"/>
<author><name>offsetbench</name></author>
<rights>CC0</rights>
<updated>{{ updated }}T00:00:00Z</updated>
{%- for entry in entries %}
<entry>
<id>urn:uuid:{{ entry.id }}</id>
<title>{{ entry.title }}</title>
<link rel="alternate" type="text/html" href="{{ site }}{{ entry.path }}"/>
<category term="{{ entry.family.as_deref().unwrap_or("libc") }}"/>
<updated>{{ entry.announced_on }}T00:00:00Z</updated>
<summary>{{ entry.summary }}</summary>
</entry>
{%- endfor %}
</feed>
