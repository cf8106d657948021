id: joined-command-cwe-78
language: javascript
rule: {pattern: exec($A + $B)}
---
id: joined-path-cwe-22
language: javascript
rule: {pattern: fs.readFileSync($A + $B)}
