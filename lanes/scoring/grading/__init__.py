"""From one reply to one verdict. The rules settle only what is plain, and a judge is asked about the rest."""
