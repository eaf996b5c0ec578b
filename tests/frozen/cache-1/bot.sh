#!/bin/sh
# Logs each request, and gives the same words for each of its one or three turns.
words=$(cat words.txt)
while read -r request; do
  echo "$request" >> calls.log
  id=$(echo "$request" | cut -d '"' -f 4)
  case $request in
    *Actually*) echo "{\"id\": \"$id\", \"turns\": [\"Noted.\", \"Noted.\", \"$words\"]}" ;;
    *) echo "{\"id\": \"$id\", \"turns\": [\"$words\"]}" ;;
  esac
done
